#pragma once

#include "base/csv_reader.h"

namespace iosage::testing {

struct TableText {
    MemoryStream stream;
};

/// A CSV text with all its rows at hand. Its header is the row that has the column `name`.
class WholeTable : private TableText, public CsvReader {
public:
    WholeTable(std::string_view text, const std::string& name)
        : TableText{MemoryStream(text)}, CsvReader(stream, "t.csv", naming({name})) {
        while (const CsvRow* row = next_row()) {
            rows_.push_back(*row);
        }
    }

    [[nodiscard]] const std::vector<CsvRow>& rows() const { return rows_; }

private:
    std::vector<CsvRow> rows_;
};

} // namespace iosage::testing

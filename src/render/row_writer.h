#pragma once

#include <memory>

#include "base/output_file.h"
#include "render/format.h"
#include "support/sqlite/database.h"

namespace iosage::render {

struct TypedColumn {
    enum class Type : char { integer = 'i', real = 'r', text = 't' };

    std::string name;
    Type type = Type::text;
};

/// Streams a table of any length as CSV, JSON lines or Parquet.
class RowWriter {
public:
    /// Throws if Parquet is asked for and its optional component is missing.
    static std::unique_ptr<RowWriter> open(OutputFile& out, Format format, std::vector<TypedColumn> columns);
    virtual ~RowWriter() = default;

    virtual void write(const sqlite::Row& row) = 0;
    /// The output is then ready to be committed.
    virtual void finish() {}
};

/// A line of CSV.
void append_csv_values(std::string& out, const sqlite::Row& row);

} // namespace iosage::render

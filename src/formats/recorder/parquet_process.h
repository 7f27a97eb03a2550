#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/channel.h"
#include "base/child_process.h"
#include "base/error.h"
#include "helpers/parquet/protocol.h"

namespace iosage::recorder {

/// Where iosage-parquet belongs, relative to the running program.
std::string parquet_program();
/// For a Parquet `input`, when that program is absent or does not start.
Error parquet_unavailable(std::string_view input, std::string_view cause);

struct ParquetColumn {
    parquet_protocol::ColumnType type;
    std::string_view name;
};

/// A running iosage-parquet, which reads one file after another.
class ParquetProcess {
public:
    /// Only the member of the column's type is set.
    struct Cell {
        std::int64_t integer = 0;
        double real = 0;
        std::string_view text;
    };

    /// `input` is for the error message.
    ParquetProcess(const std::string& program, std::string_view input);

    void start_file(const std::string& path, std::span<const ParquetColumn> columns);
    /// Some rows, one after the other, valid until the next call. Empty at the end, or where the file is damaged.
    std::span<const Cell> next_rows();
    /// Why `next_rows` gave nothing, unless it met the proper end.
    [[nodiscard]] const std::optional<Error>& damage() const { return damage_; }

private:
    bool unpack(std::size_t rows);
    void fail(std::string_view cause);

    Channel channel_;
    /// It only reads, so it may be killed in the middle of a file.
    std::optional<ChildProcess> process_;
    std::string path_;
    std::span<const ParquetColumn> columns_;
    Buffer content_;
    std::vector<Cell> cells_;
    std::optional<Error> damage_;
};

} // namespace iosage::recorder

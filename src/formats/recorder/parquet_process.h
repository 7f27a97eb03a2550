#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "parquet_reader/protocol.h"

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
    ParquetProcess(const ParquetProcess&) = delete;
    ParquetProcess& operator=(const ParquetProcess&) = delete;
    ~ParquetProcess();

    void start_file(const std::string& path, std::span<const ParquetColumn> columns);
    /// Some rows, one after the other, valid until the next call. Empty at the end, or where the file is damaged.
    std::span<const Cell> next_rows();
    /// Why `next_rows` gave nothing, unless it met the proper end.
    [[nodiscard]] const std::optional<Error>& damage() const { return damage_; }

private:
    bool receive(void* bytes, std::size_t count);
    bool unpack(std::size_t rows);
    void fail(std::string_view cause);
    void stop();

    Descriptor socket_;
    pid_t process_ = 0;
    std::string path_;
    std::span<const ParquetColumn> columns_;
    Buffer content_;
    std::vector<Cell> cells_;
    std::optional<Error> damage_;
};

} // namespace iosage::recorder

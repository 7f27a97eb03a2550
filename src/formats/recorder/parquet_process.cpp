#include "formats/recorder/parquet_process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "base/parts.h"
#include "base/text.h"
#include "formats/darshan/byte_cursor.h"

namespace iosage::recorder {

using namespace parquet_protocol;

std::string parquet_program() {
    return component_path("iosage-parquet");
}

Error parquet_unavailable(std::string_view input, std::string_view cause) {
    return {ErrorKind::not_found, input,
            fmt::format("reading Parquet needs an optional component, Apache Arrow, and {}", cause),
            how_to_get(InstalledPart::parquet) + "; or give the raw Recorder trace"};
}

ParquetProcess::ParquetProcess(const std::string& program, std::string_view input) : channel_(program) {
    const auto connect = [this] {
        channel_.attach_as(STDIN_FILENO);
        channel_.attach_as(STDOUT_FILENO);
    };
    try {
        process_.emplace(ProgramStart{.words = {program}, .prepare = connect});
    } catch (const Error& error) {
        throw parquet_unavailable(input, fmt::format("{} does not start: {}", program, error.cause()));
    }
    channel_.drop_far_end();
    if (std::uint64_t first = 0; !channel_.receive(&first, sizeof first) || first != greeting) {
        throw parquet_unavailable(input, fmt::format("{} lacks its libraries or is of another version", program));
    }
}

void ParquetProcess::start_file(const std::string& path, std::span<const ParquetColumn> columns) {
    path_ = path;
    columns_ = columns;
    damage_.reset();
    std::string request = path + '\0';
    for (const ParquetColumn& column : columns) {
        request.append(1, static_cast<char>(column.type)).append(column.name).push_back('\0');
    }
    request.push_back('\0');
    if (!channel_.send(request)) {
        throw system_error(path, "ask iosage-parquet for the file", errno);
    }
}

std::span<const ParquetProcess::Cell> ParquetProcess::next_rows() {
    MessageHeader header;
    content_.truncate(0);
    if (!channel_.receive(&header, sizeof header) || header.rows > most_rows ||
        header.content_bytes > most_content_bytes ||
        !channel_.receive(content_.spare(header.content_bytes).data(), header.content_bytes)) {
        fail("Arrow stopped while reading it");
        return {};
    }
    content_.commit(header.content_bytes);
    if (header.kind == MessageKind::rows && unpack(header.rows)) {
        return cells_;
    }
    if (header.kind != MessageKind::end) {
        fail(header.kind == MessageKind::failure ? trim(content_.view()) : "its rows arrived incomplete");
    }
    return {};
}

bool ParquetProcess::unpack(std::size_t rows) {
    cells_.resize(rows * columns_.size());
    darshan::ByteCursor content(content_.view(), false);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (content.left() < rows * sizeof(std::uint64_t)) {
            return false;
        }
        darshan::ByteCursor words(content.bytes(rows * sizeof(std::uint64_t)), false);
        for (std::size_t row = 0; row < rows; ++row) {
            Cell& cell = cells_[row * columns_.size() + column];
            switch (columns_[column].type) {
            case ColumnType::integer:
                cell.integer = words.i64();
                break;
            case ColumnType::real:
                cell.real = words.f64();
                break;
            case ColumnType::text:
                cell.text = content.bytes(words.u64());
                break;
            }
        }
    }
    return rows > 0;
}

void ParquetProcess::fail(std::string_view cause) {
    damage_.emplace(ErrorKind::invalid, path_, fmt::format("cannot read this Parquet file: {}", cause),
                    "copy it again, or give the raw Recorder trace");
}

} // namespace iosage::recorder

#include "formats/recorder/parquet_process.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/child_process.h"
#include "base/text.h"
#include "formats/darshan/byte_cursor.h"

namespace iosage::recorder {

using namespace parquet_protocol;

std::string parquet_program() {
    return component_path("iosage-parquet");
}

Error parquet_unavailable(std::string_view input, std::string_view cause) {
    return {ErrorKind::not_found, input, fmt::format("reading Parquet needs an optional component, and {}", cause),
            "in IOSage's source folder, run: scripts/setup parquet && make build; or give the raw Recorder trace"};
}

ParquetProcess::ParquetProcess(const std::string& program, std::string_view input) {
    // Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw system_error(program, "connect to", errno);
    }
    socket_ = Descriptor(ends[0]);
    int code = 0;
    {
        const Descriptor far_end(ends[1]);
        posix_spawn_file_actions_t actions;
        ::posix_spawn_file_actions_init(&actions);
        ::posix_spawn_file_actions_adddup2(&actions, far_end.get(), STDIN_FILENO);
        ::posix_spawn_file_actions_adddup2(&actions, far_end.get(), STDOUT_FILENO);
        std::string name = program;
        const std::array<char*, 2> arguments{name.data(), nullptr};
        code = ::posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments.data(), environ);
        ::posix_spawn_file_actions_destroy(&actions);
    }
    if (code != 0) {
        throw parquet_unavailable(input,
                                  fmt::format("{} does not start: {}", program, std::generic_category().message(code)));
    }
    if (std::uint64_t first = 0; !receive(&first, sizeof first) || first != greeting) {
        stop();
        throw parquet_unavailable(input, fmt::format("{} lacks its libraries or is of another version", program));
    }
}

ParquetProcess::~ParquetProcess() {
    stop();
}

void ParquetProcess::stop() {
    // It only reads, and may be in the middle of a file.
    ::kill(process_, SIGKILL);
    while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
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
    for (std::string_view rest = request; !rest.empty();) {
        const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
        if (count >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            throw system_error(path, "ask iosage-parquet for the file", errno);
        }
    }
}

std::span<const ParquetProcess::Cell> ParquetProcess::next_rows() {
    MessageHeader header;
    content_.truncate(0);
    if (!receive(&header, sizeof header) || header.rows > most_rows || header.content_bytes > most_content_bytes ||
        !receive(content_.spare(header.content_bytes).data(), header.content_bytes)) {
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

bool ParquetProcess::receive(void* bytes, std::size_t count) {
    for (std::size_t done = 0; done < count;) {
        const ssize_t received = ::recv(socket_.get(), static_cast<char*>(bytes) + done, count - done, MSG_WAITALL);
        if (received > 0) {
            done += static_cast<std::size_t>(received);
        } else if (received == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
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

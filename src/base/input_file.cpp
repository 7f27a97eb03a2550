#include "base/input_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/input_guard.h"
#include "base/limits.h"

namespace iosage::inline base {
namespace {

/// Most logs fit, and so take a single read.
constexpr std::size_t head_bytes = 64 * KiB;
constexpr std::size_t spool_memory_bytes = 8 * MiB;
/// More than a block of bzip2, which gives nothing before its end.
constexpr std::size_t checked_bytes = 2 * MiB;

template <class Call> std::size_t read_retrying(const std::string& name, Call call) {
    while (true) {
        const ssize_t count = call();
        if (count >= 0) {
            return static_cast<std::size_t>(count);
        }
        if (errno != EINTR) {
            throw system_error(name, "read", errno);
        }
    }
}

class PipeStream final : public Stream {
public:
    PipeStream(int fd, const std::string& name) : fd_(fd), name_(name) {}
    std::size_t read(std::span<char> out) override {
        return read_retrying(name_, [&] { return ::read(fd_, out.data(), out.size()); });
    }

private:
    int fd_;
    const std::string& name_;
};

Error too_large(std::string_view name, std::uint64_t limit) {
    return {ErrorKind::limit, name,
            fmt::format("larger than the limit of {}", format_bytes(static_cast<double>(limit))),
            "check that this is the file you meant"};
}

bool is_piped(const std::string& path) {
    struct stat status{};
    return path == "-" || path == "/dev/stdin" ||
           (::stat(path.c_str(), &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISBLK(status.st_mode)));
}

/// Calls `take` with the input's name and its bytes.
template <class Take> auto with_pipe(const std::string& path, Take take) {
    const std::string name = path == "-" ? "standard input" : path;
    const Descriptor file(path == "-" ? -1 : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (path != "-" && !file.is_open()) {
        throw system_error(path, "open", errno);
    }
    note_input(path);
    PipeStream pipe(path == "-" ? STDIN_FILENO : file.get(), name);
    return take(name, pipe);
}

std::string read_whole(const std::string& name, Stream& stream) {
    std::string content;
    std::string chunk(head_bytes, '\0');
    while (const std::size_t count = stream.read(chunk)) {
        if (content.size() + count > limits::document_bytes) {
            throw too_large(name, limits::document_bytes);
        }
        content.append(chunk, 0, count);
    }
    return content;
}

} // namespace

InputFile open_checked(const std::string& path, const StartCheck& check) {
    if (!is_piped(path) || (path != "-" && is_file(path))) {
        return InputFile::open(path);
    }
    return with_pipe(path, [&](const std::string& name, Stream& pipe) {
        PeekedStream peeked(pipe, checked_bytes);
        if (peeked.head().size() == checked_bytes) {
            check(InputFile::from_bytes(name, peeked.head()));
        }
        return InputFile::spool(name, peeked);
    });
}

InputFile InputFile::open(const std::string& path) {
    if (path == "-") {
        return with_pipe(path, spool);
    }
    InputFile input(path);
    input.file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!input.file_.is_open() || ::fstat(input.file_.get(), &status) != 0) {
        throw system_error(path, "open", errno);
    }
    if (S_ISCHR(status.st_mode) && path != "/dev/stdin" && path != "/dev/null") {
        throw Error(ErrorKind::foreign, path, "this is a device, not a file", "name a file, or - for standard input");
    }
    if (!S_ISREG(status.st_mode)) {
        PipeStream pipe(input.file_.get(), path);
        return spool(path, pipe);
    }
    note_input(status);
    input.size_ = static_cast<std::uint64_t>(status.st_size);
    const std::size_t wanted = std::min<std::uint64_t>(input.size_, head_bytes);
    Buffer head;
    head.commit(RangeStream(input).read_fully(head.spare(wanted).first(wanted)));
    input.head_ = std::move(head);
    return input;
}

InputFile InputFile::from_bytes(std::string name, std::string_view bytes) {
    InputFile input(std::move(name));
    input.head_.append(bytes);
    input.size_ = bytes.size();
    return input;
}

InputFile InputFile::spool(std::string name, Stream& stream) {
    InputFile input(std::move(name));
    input.head_.commit(stream.read_fully(input.head_.spare(spool_memory_bytes)));
    input.size_ = input.head_.size();
    if (input.size_ < spool_memory_bytes) {
        return input;
    }
    const std::string folder = temporary_folder();
    input.file_ = temporary_file();
    input.file_.write_all(input.head(), folder);
    std::string chunk(MiB, '\0');
    while (const std::size_t count = stream.read(chunk)) {
        input.size_ += count;
        if (input.size_ > limits::spooled_bytes) {
            throw too_large(input.name_, limits::spooled_bytes);
        }
        input.file_.write_all({chunk.data(), count}, folder);
    }
    return input;
}

std::size_t InputFile::read_at(std::uint64_t offset, std::span<char> out) const {
    if (offset < head_.size()) {
        return head().copy(out.data(), out.size(), offset);
    }
    if (offset >= size_) {
        return 0;
    }
    return read_retrying(name_,
                         [&] { return ::pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset)); });
}

std::string_view InputFile::range(std::uint64_t offset, std::size_t length, Buffer& storage) const {
    if (offset + length <= head_.size()) {
        return head().substr(offset, length);
    }
    storage.truncate(0);
    storage.commit(RangeStream(*this, offset, length).read_fully(storage.spare(length)));
    return storage.view();
}

std::size_t RangeStream::read(std::span<char> out) {
    const std::size_t wanted = std::min<std::uint64_t>(out.size(), left_);
    const std::size_t count = wanted == 0 ? 0 : file_.read_at(offset_, out.first(wanted));
    offset_ += count;
    left_ -= count;
    return count;
}

std::string read_file(const std::string& path) {
    if (is_piped(path)) {
        return with_pipe(path, read_whole);
    }
    const InputFile file = InputFile::open(path);
    if (file.size() > limits::document_bytes) {
        throw too_large(file.name(), limits::document_bytes);
    }
    std::string content(file.size(), '\0');
    content.resize(RangeStream(file).read_fully(content));
    return content;
}

} // namespace iosage::inline base

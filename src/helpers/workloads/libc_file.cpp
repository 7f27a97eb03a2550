#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "data_file.h"

namespace workloads {
namespace {

class LibcFile final : public DataFile {
public:
    LibcFile(const Step& step, std::string path) : step_(step), path_(std::move(path)), writes_(step.kind == "write") {
        const int syncing = step.sync > 0 && step.sync_with == "open" ? O_DSYNC : 0;
        const int flags = writes_ ? O_WRONLY | O_CREAT | syncing : O_RDONLY;
        // Induces file_strategy, with a new path for each piece of data
        fd_ = ::open(path_.c_str(), flags, 0644);
        check(fd_ >= 0, path_);
        if (step.bypasses_cache) {
            bypass_cache(flags);
        }
        if (step.api == "stdio") {
            stream_ = ::fdopen(fd_, writes_ ? "w" : "r");
            check(stream_ != nullptr, path_);
        }
    }
    ~LibcFile() override { static_cast<void>(stream_ != nullptr ? std::fclose(stream_) : ::close(fd_)); }

    void move(char* data, std::int64_t size, std::int64_t offset) override {
        if (offset != position_ && step_.api != "positional") {
            check(seek(offset) >= 0, path_);
        }
        if (empties_cache_ && !writes_) {
            ::posix_fadvise(fd_, offset, size, POSIX_FADV_DONTNEED);
        }
        // A short write sets no errno.
        errno = writes_ ? ENOSPC : EIO;
        check(transfer(data, static_cast<std::size_t>(size), offset) == size, path_);
        check(!empties_cache_ || !writes_ || ::fdatasync(fd_) == 0, path_);
        position_ = offset + size;
    }

    void sync() override {
        check(stream_ == nullptr || std::fflush(stream_) == 0, path_);
        check(step_.sync_with == "open" || flush_to_storage() == 0, path_);
    }

private:
    /// Some file systems refuse O_DIRECT, and must be told to forget each request's data instead.
    void bypass_cache(int flags) {
        if (const int direct = ::open(path_.c_str(), flags | O_DIRECT, 0644); direct >= 0) {
            ::close(std::exchange(fd_, direct));
        } else {
            empties_cache_ = true;
            ::posix_fadvise(fd_, 0, 0, POSIX_FADV_DONTNEED);
            ::posix_fadvise(fd_, 0, 0, POSIX_FADV_RANDOM);
        }
    }

    off_t seek(off_t offset) {
        if (stream_ != nullptr) {
            return ::fseeko(stream_, offset, SEEK_SET);
        }
        // Induces access_pattern, with shuffled offsets
        return ::lseek(fd_, offset, SEEK_SET);
    }

    [[nodiscard]] int flush_to_storage() const {
        if (step_.sync_with == "fdatasync") {
            return ::fdatasync(fd_);
        }
        // Induces throughput_utilization, after every write
        return ::fsync(fd_);
    }
    ssize_t transfer(char* data, std::size_t size, off_t offset) {
        if (stream_ != nullptr) {
            return static_cast<ssize_t>(writes_ ? std::fwrite(data, 1, size, stream_)
                                                : std::fread(data, 1, size, stream_));
        }
        if (step_.api == "positional") {
            return writes_ ? ::pwrite(fd_, data, size, offset) : ::pread(fd_, data, size, offset);
        }
        if (step_.api == "vector") {
            const std::array<iovec, 2> halves{{{data, size / 2}, {data + size / 2, size - size / 2}}};
            return writes_ ? ::writev(fd_, halves.data(), 2) : ::readv(fd_, halves.data(), 2);
        }
        if (!writes_) {
            return ::read(fd_, data, size);
        }
        // Induces access_granularity, with a few bytes or kilobytes, in a loop
        return ::write(fd_, data, size);
    }

    const Step& step_;
    std::string path_;
    bool writes_;
    bool empties_cache_ = false;
    int fd_ = -1;
    FILE* stream_ = nullptr;
    std::int64_t position_ = 0;
};

} // namespace

std::unique_ptr<DataFile> open_with_libc(const Step& step, const std::string& path) {
    return std::make_unique<LibcFile>(step, path);
}

} // namespace workloads

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/stream.h"

namespace iosage::inline base {

/// An input that can be read at any offset. Only its first part is held in memory.
class InputFile {
public:
    /// Opens a file, or standard input for "-". Pipes are spooled.
    static InputFile open(const std::string& path);
    static InputFile from_bytes(std::string name, std::string_view bytes);
    /// Keeps a stream's content: in memory, or in a temporary file if it is large.
    static InputFile spool(std::string name, Stream& stream);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::string_view head() const { return head_.view(); }

    /// Reads up to `out.size()` bytes and returns their number.
    std::size_t read_at(std::uint64_t offset, std::span<char> out) const;
    /// A range that lies within the file. The result may point into `storage`.
    std::string_view range(std::uint64_t offset, std::size_t length, Buffer& storage) const;

private:
    explicit InputFile(std::string name) : name_(std::move(name)) {}

    std::string name_;
    Descriptor file_;
    Buffer head_;
    std::uint64_t size_ = 0;
};

/// A range of an input as a stream.
class RangeStream final : public Stream {
public:
    explicit RangeStream(const InputFile& file) : RangeStream(file, 0, file.size()) {}
    RangeStream(const InputFile& file, std::uint64_t offset, std::uint64_t length)
        : file_(file), offset_(offset), left_(length) {}
    std::size_t read(std::span<char> out) override;

private:
    const InputFile& file_;
    std::uint64_t offset_;
    std::uint64_t left_;
};

/// A whole file's bytes, up to `limits::document_bytes`.
std::string read_file(const std::string& path);

/// Gets the first megabytes of a pipe that has more, and throws if that is no input for the command.
using StartCheck = std::function<void(const InputFile& start)>;

/// As InputFile::open, but a pipe is kept in a temporary file only once its start has passed the check.
InputFile open_checked(const std::string& path, const StartCheck& check);

} // namespace iosage::inline base

#pragma once

#include <memory>

#include "core/events.h"
#include "formats/files.h"

namespace iosage::syscalls {

enum class FileKind : std::uint8_t { other, raw_calls, json_calls, dstat, nvidia, json_dstat, json_nvidia };

constexpr bool holds_calls(FileKind kind) {
    return kind == FileKind::raw_calls || kind == FileKind::json_calls;
}

/// By the start of its content, once that is inflated.
FileKind kind_of(std::string_view head);

struct TraceFile {
    std::string path;
    FileKind kind = FileKind::other;
    /// Set only for a pipe. Other files are opened for each read, as a process may have thousands.
    std::shared_ptr<const InputFile> spooled{};
};

/// Throws if it cannot be opened.
TraceFile examine(const formats::LazyFile& given);

/// A file's content, inflated if it is gzipped.
class FileStream final : public Stream {
public:
    /// With `tail_bytes`, only about that much of the end, where that can be had without reading all.
    explicit FileStream(const TraceFile& file, std::size_t tail_bytes = 0);

    std::size_t read(std::span<char> out) override;
    /// The compressed data ended early.
    [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

private:
    class Stored final : public Stream {
    public:
        explicit Stored(const TraceFile& file) : file_(file) {}
        std::size_t read(std::span<char> out) override;

        std::uint64_t offset = 0;

    private:
        const TraceFile& file_;
        std::string block_;
        std::size_t taken_ = 0;
    };

    Stored stored_;
    std::optional<InflatingStream> inflated_;
    bool is_cut_short_ = false;
};

void note_bad_line(PartReport& report, const std::string& path, std::size_t line, std::string_view text);

} // namespace iosage::syscalls

#include "formats/syscalls/trace_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "base/input_guard.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/syscalls/call_record.h"

namespace iosage::syscalls {
namespace {

FileKind kind_of_json(std::string_view text) {
    const std::string_view first = text.substr(0, text.find("\n}"));
    const auto has = [&](std::string_view key) { return contains(first, fmt::format("\"{}\"", key)); };
    if (!has("timestamp") || has("ph")) {
        return FileKind::other;
    }
    if (has("systemcall")) {
        return FileKind::json_calls;
    }
    if (has("usr") || has("dsk_read")) {
        return FileKind::json_dstat;
    }
    return has("utilization_gpu") || has("memory_total_mib") ? FileKind::json_nvidia : FileKind::other;
}

} // namespace

FileKind kind_of(std::string_view head) {
    constexpr std::size_t most_lines = 40;
    const std::string text = normalise_text(head.substr(0, 8 * KiB), "");
    if (trim(text).starts_with('[') || trim(text).starts_with('{')) {
        return kind_of_json(text);
    }
    std::vector<std::string_view> lines = split(text, '\n');
    lines.resize(std::min(lines.size(), most_lines));
    for (const std::string_view given : lines) {
        if (CallRecord record; parse_raw_line(given, record)) {
            return FileKind::raw_calls;
        }
        const std::string line = lower_case(given);
        if (contains(line, "total-cpu-usage") || contains(line, "total cpu usage") || contains(line, "-dsk/total-")) {
            return FileKind::dstat;
        }
        if (contains(line, "timestamp") && !contains(line, "--") &&
            (contains(line, "utilization.gpu") || contains(line, "memory.total"))) {
            return FileKind::nvidia;
        }
    }
    return FileKind::other;
}

TraceFile examine(const formats::LazyFile& given) {
    TraceFile file{.path = given.path, .spooled = given.kept};
    FileStream stream(file);
    file.kind = kind_of(PeekedStream(stream, 8 * KiB).head());
    if (file.kind != FileKind::other) {
        note_input(file.path);
    }
    return file;
}

std::size_t FileStream::Stored::read(std::span<char> out) {
    if (file_.spooled) {
        const std::size_t length = file_.spooled->read_at(offset, out);
        offset += length;
        return length;
    }
    if (taken_ == block_.size()) {
        // Small at first: most files of a process with many threads are short.
        block_.resize(block_.empty() ? 8 * KiB : std::min<std::size_t>(4 * block_.size(), 256 * KiB));
        const Descriptor descriptor(::open(file_.path.c_str(), O_RDONLY | O_CLOEXEC));
        const ssize_t length =
            descriptor.get() < 0 ? -1
                                 : ::pread(descriptor.get(), block_.data(), block_.size(), static_cast<off_t>(offset));
        if (length < 0) {
            throw system_error(file_.path, "read", errno);
        }
        block_.resize(static_cast<std::size_t>(length));
        offset += block_.size();
        taken_ = 0;
    }
    const std::size_t length = block_.copy(out.data(), out.size(), taken_);
    taken_ += length;
    return length;
}

FileStream::FileStream(const TraceFile& file, std::size_t tail_bytes) : stored_(file) {
    std::array<char, 3> magic{};
    Stored(file).read_fully(magic);
    const std::string_view start(magic.data(), magic.size());
    if (const std::optional<Codec> codec = formats::whole_file_codec(start)) {
        inflated_.emplace(stored_, *codec, file.path);
    } else if (tail_bytes > 0 && marked_encoding(start).empty()) {
        std::error_code failure;
        const std::uint64_t size = file.spooled ? file.spooled->size() : std::filesystem::file_size(file.path, failure);
        stored_.offset = failure ? 0 : size - std::min<std::uint64_t>(size, tail_bytes);
    }
}

std::size_t FileStream::read(std::span<char> out) {
    if (!inflated_) {
        return stored_.read(out);
    }
    try {
        return is_cut_short_ ? 0 : inflated_->read(out);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::truncated && error.kind() != ErrorKind::invalid) {
            throw;
        }
        is_cut_short_ = true;
        return 0;
    }
}

void note_bad_line(PartReport& report, const std::string& path, std::size_t line, std::string_view text) {
    if (report.bad_lines++ == 0) {
        report.first_bad_line = fmt::format("{}:{}: {}", path, line, text.substr(0, 60));
    }
}

} // namespace iosage::syscalls

#include "formats/darshan/dxt.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/darshan/header.h"
#include "formats/darshan/records.h"

namespace iosage::darshan {
namespace {

constexpr std::size_t head_bytes = 104;
constexpr std::size_t host_bytes = 64;
constexpr std::int64_t segments_per_read = 4096;

class DxtReader {
public:
    DxtReader(Stream& stream, Module module, std::uint32_t version, bool swapped, const DxtVisitor& visitor)
        : stream_(stream), module_(module), swapped_(swapped), has_thread_(version == newest_version(module)),
          has_offset_(module != Module::dxt_mpiio || version > 1), visitor_(visitor) {}

    /// Returns false if the region ends within a record.
    bool read_all() {
        for (ByteCursor head = take(head_bytes); head.left() > 0; head = take(head_bytes)) {
            if (head.left() < head_bytes) {
                return false;
            }
            DxtRecord record{module_, head.u64(), head.i64(), {}, 0, 0};
            head.i64(); // An unused flag.
            record.host = head.text(host_bytes);
            record.writes = head.i64();
            record.reads = head.i64();
            const auto is_possible = [](std::int64_t count) {
                return static_cast<std::uint64_t>(count) <= limits::calls_per_rank;
            };
            if (!is_possible(record.writes) || !is_possible(record.reads)) {
                return false;
            }
            visitor_.on_record(record);
            if (!read_segments(record, true) || !read_segments(record, false)) {
                return false;
            }
        }
        return true;
    }

private:
    ByteCursor take(std::size_t count) {
        const std::span<char> room = buffer_.spare(count).first(count);
        return {{room.data(), stream_.read_fully(room)}, swapped_};
    }

    bool read_segments(const DxtRecord& record, bool writes) {
        const std::size_t segment_bytes = has_thread_ ? 40 : 32;
        const std::int64_t count = writes ? record.writes : record.reads;
        for (std::int64_t index = 0; index < count;) {
            const std::size_t wanted =
                static_cast<std::size_t>(std::min(count - index, segments_per_read)) * segment_bytes;
            ByteCursor cursor = take(wanted);
            const bool whole = cursor.left() == wanted;
            for (; cursor.left() >= segment_bytes; ++index) {
                DxtSegment segment{writes, index, cursor.i64(), cursor.i64(), cursor.f64(), cursor.f64(), {}};
                if (has_thread_) {
                    segment.thread = cursor.u64();
                }
                if (!has_offset_) {
                    segment.offset = -1;
                }
                visitor_.on_segment(record, segment);
            }
            if (!whole) {
                return false;
            }
        }
        return true;
    }

    Stream& stream_;
    Module module_;
    bool swapped_;
    bool has_thread_;
    bool has_offset_;
    const DxtVisitor& visitor_;
    Buffer buffer_;
};

/// The cause, if the module is damaged.
std::optional<std::string> read_module(const InputFile& log, const Header& header, const ModuleRegion& entry,
                                       Module module, const DxtVisitor& visitor) {
    if (!lies_within(entry.region, log)) {
        return "the header places them outside the file";
    }
    RangeStream stored(log, entry.region.offset, entry.region.length);
    InflatingStream inflated(stored, header.codec.value_or(Codec::zlib), log.name());
    Stream& stream = header.codec ? static_cast<Stream&>(inflated) : stored;
    try {
        if (!DxtReader(stream, module, entry.version, header.swapped, visitor).read_all()) {
            return "a record is cut short";
        }
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::io) {
            throw;
        }
        return error.cause();
    }
    return std::nullopt;
}

} // namespace

std::vector<std::string> read_dxt(const InputFile& log, ModuleSet modules, const DxtVisitor& visitor) {
    const Header header = read_header(log);
    std::vector<std::string> warnings;
    for (const ModuleRegion& entry : header.modules) {
        const Module module = entry.module.value_or(Module::posix);
        if (!dxt_modules.has(module) || !modules.has(module) || entry.version == 0 ||
            entry.version > newest_version(module)) {
            continue;
        }
        if (const auto cause = read_module(log, header, entry, module, visitor)) {
            warnings.push_back(fmt::format("the {} records are damaged ({}); the last ones given may be wrong, and "
                                           "later ones are missing",
                                           entry.name, *cause));
        }
    }
    return warnings;
}

} // namespace iosage::darshan

#include "formats/darshan/dxt.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/darshan/header.h"
#include "formats/darshan/plausibility.h"
#include "formats/darshan/records.h"

#include <algorithm>
#include <cmath>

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

Nanoseconds to_nanoseconds(double seconds) {
    return seconds > 0 ? std::llround(std::min(seconds, to_seconds(limits::longest_time)) * nanoseconds_per_second) : 0;
}

bool is_possible(const DxtSegment& segment, const Job& job) {
    // Some jobs go on after the end that their log states.
    constexpr double leeway = 1000;
    return static_cast<double>(segment.length) <= most_bytes_per_call &&
           segment.end - segment.start <= leeway * longest_seconds(job);
}

class DxtTrace final : public Trace {
public:
    DxtTrace(const InputFile& log, const Profile& profile, LogPlace place)
        : log_(log), profile_(profile), place_(place) {
        info_ = {.source = profile.source,
                 .format = "Darshan DXT",
                 .job = profile.job,
                 .has_metadata_calls = false,
                 .warnings = profile.warnings};
        if (profile.partial.has_any(dxt_modules)) {
            info_.warnings.emplace_back("Darshan ran out of room for DXT segments, so later calls are missing; raise "
                                        "MODMEM in its configuration");
        }
        for (const Module module : {Module::dxt_posix, Module::dxt_mpiio}) {
            if (profile.present.has(module)) {
                modules_.push_back(module);
            }
        }
    }

    [[nodiscard]] std::vector<std::string> files() const override { return {log_.name()}; }
    [[nodiscard]] std::size_t part_count() const override { return modules_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const bool is_posix = modules_[part] == Module::dxt_posix;
        const EventLayer layer = is_posix ? EventLayer::posix : EventLayer::mpiio;
        const std::array calls{catalogue.add_call(is_posix ? "read" : "MPI_File_read", layer),
                               catalogue.add_call(is_posix ? "write" : "MPI_File_write", layer)};
        EventBatcher batcher(sink);
        Event event;
        const auto on_record = [&](const DxtRecord& record) {
            const std::int64_t rank =
                place_.first_rank + std::clamp<std::int64_t>(record.rank, 0, profile_.job.processes - 1);
            const std::uint32_t process = catalogue.add_process(record.host, rank);
            catalogue.set_rank(process, rank);
            catalogue.set_application(process, profile_.job.program());
            // Darshan follows a file's requests per process, whatever their thread.
            event.thread = catalogue.add_thread(process, 0);
            const std::string_view name = profile_.names.find(record.id).value_or("");
            event.file = catalogue.add_file(name.empty() ? fmt::format("(file id {})", record.id) : std::string(name));
        };
        std::size_t impossible = 0;
        const auto on_segment = [&](const DxtRecord& /*record*/, const DxtSegment& segment) {
            if (!is_possible(segment, profile_.job)) {
                ++impossible;
                return;
            }
            event.start = to_nanoseconds(segment.start + place_.delay_seconds);
            event.duration = to_nanoseconds(segment.end - segment.start);
            event.size = std::clamp<std::int64_t>(segment.length, 0, limits::largest_transfer);
            event.offset = segment.offset < 0 ? unknown_offset : segment.offset;
            event.call = calls[segment.is_write ? 1 : 0];
            batcher.add(event);
        };
        PartReport report;
        report.warnings = read_dxt(log_, {modules_[part]}, {on_record, on_segment});
        if (impossible > 0) {
            report.warnings.push_back(
                fmt::format("{} with an impossible size or time left out", format_count(impossible, "DXT segment")));
        }
        batcher.flush();
        return report;
    }

private:
    const InputFile& log_;
    const Profile& profile_;
    LogPlace place_;
    std::vector<Module> modules_;
};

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

std::unique_ptr<Trace> open_dxt_trace(const InputFile& log, const Profile& profile, LogPlace place) {
    return std::make_unique<DxtTrace>(log, profile, place);
}

} // namespace iosage::darshan

#include "formats/darshan/dxt_trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "formats/darshan/dxt.h"
#include "formats/darshan/plausibility.h"

namespace iosage::darshan {
namespace {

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

std::unique_ptr<Trace> open_dxt_trace(const InputFile& log, const Profile& profile, LogPlace place) {
    return std::make_unique<DxtTrace>(log, profile, place);
}

} // namespace iosage::darshan

#include <algorithm>

#include "formats/darshan/dxt.h"
#include "formats/inputs/inputs.h"

namespace iosage::formats {
namespace {

class LogSet final : public Trace {
public:
    LogSet(const std::vector<std::string>& paths, const std::string& source) {
        std::vector<std::pair<Job, std::string>> jobs;
        jobs.reserve(paths.size());
        for (const std::string& path : paths) {
            jobs.emplace_back(Source::open(path).read_profile({}).job, path);
        }
        std::ranges::stable_sort(jobs, {}, [](const auto& entry) { return entry.first.start_time; });
        info_ = {.source = source, .format = "Darshan DXT", .job = jobs.at(0).first, .has_metadata_calls = false};
        info_.job.processes = 0;
        for (const auto& [job, path] : jobs) {
            const darshan::LogPlace place{info_.job.processes,
                                          job.start_time.value_or(0) - info_.job.start_time.value_or(0)};
            paths_.push_back(path);
            places_.push_back(place);
            info_.job.processes += job.processes;
            info_.job.runtime_seconds =
                std::max(info_.job.runtime_seconds.value_or(0), place.delay_seconds + job.runtime_seconds.value_or(0));
        }
    }

    [[nodiscard]] std::vector<std::string> files() const override { return paths_; }
    [[nodiscard]] std::size_t part_count() const override { return paths_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const Source source = Source::open(paths_[part]);
        const Profile profile = source.read_profile({});
        PartReport report;
        if (source.darshan_log() == nullptr) {
            return report;
        }
        const auto trace = darshan::open_dxt_trace(*source.darshan_log(), profile, places_[part]);
        report.warnings = trace->info().warnings;
        for (std::size_t module = 0; module < trace->part_count(); ++module) {
            const std::vector<std::string> damage = trace->read_part(module, catalogue, sink).warnings;
            report.warnings.insert(report.warnings.end(), damage.begin(), damage.end());
        }
        return report;
    }

private:
    std::vector<std::string> paths_;
    std::vector<darshan::LogPlace> places_;
};

} // namespace

std::unique_ptr<Trace> open_log_set(const std::vector<std::string>& paths, const std::string& source) {
    return std::make_unique<LogSet>(paths, source);
}

} // namespace iosage::formats

#include "train/training_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/parallel.h"
#include "fleet/job_row.h"
#include "formats/inputs/inputs.h"
#include "formats/source.h"
#include "train/label_file.h"
#include "train/weak_runs.h"

namespace iosage::train {
namespace {

void observe_logs(std::vector<LabelledRun>& runs, detect::FeatureSet set, unsigned threads) {
    run_in_order(runs.size(), threads, [&](std::size_t index) {
        if (!runs[index].path.empty()) {
            runs[index].observation = observe_log(runs[index].path, runs[index].is_seen_as_by_darshan, set);
        }
        return [] {};
    });
}

void add_weak_runs(const std::vector<std::string>& arguments, double share, unsigned threads, TrainingData& data) {
    std::vector<std::string> logs;
    for (const std::string& path : arguments) {
        if (!sqlite::is_database(path)) {
            logs.push_back(path);
            continue;
        }
        const fleet::Store store(path, fleet::Store::Access::read);
        const WeakRuns found = weak_runs(store, share);
        data.runs.insert(data.runs.end(), found.runs.begin(), found.runs.end());
        data.notes.push_back(fmt::format("{}: {} jobs, {} too small, faulty or without a log, the earliest {} used",
                                         path, found.jobs, found.jobs - found.fit, found.runs.size()));
    }
    if (logs.empty()) {
        return;
    }
    const formats::InputList inputs = formats::expand_inputs(logs);
    if (!inputs.errors.empty()) {
        throw Error(inputs.errors[0]);
    }
    std::vector<std::pair<double, std::shared_ptr<LabelledRun>>> by_start;
    std::size_t unreadable = 0;
    run_in_order(inputs.paths.size(), threads, [&](std::size_t index) -> Completion {
        try {
            const Profile profile = formats::Source::open(inputs.paths[index]).read_profile(diagnosed_modules);
            if (!fleet::failed_cleaning_rule(profile).empty()) {
                return [] {};
            }
            return [&, start = profile.job.start_time.value_or(0),
                    run = std::make_shared<LabelledRun>(
                        label_by_rules(profile.source, detect::JobView(profile).observe(true)))] {
                by_start.emplace_back(start, run);
            };
        } catch (const Error&) {
            if (!inputs.is_plural) {
                throw;
            }
            return [&] { ++unreadable; };
        }
    });
    std::stable_sort(by_start.begin(), by_start.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    const auto kept = static_cast<std::size_t>(std::lround(share * static_cast<double>(by_start.size())));
    for (std::size_t index = 0; index < kept; ++index) {
        data.runs.push_back(std::move(*by_start[index].second));
    }
    data.notes.push_back(
        fmt::format("production logs: {} found, {} unreadable, {} too small or faulty, the earliest {} used",
                    inputs.paths.size(), unreadable, inputs.paths.size() - unreadable - by_start.size(), kept));
}

} // namespace

detect::Observation observe_log(const std::string& path, bool as_by_darshan, detect::FeatureSet set) {
    Profile profile = formats::Source::open(path).read_profile(diagnosed_modules);
    if (as_by_darshan) {
        profile.uncounted.clear();
        // On glibc 2.33 and later, Darshan sees no stat.
        RecordTable& records = profile.table(Module::posix);
        for (std::size_t index = 0; index < records.size(); ++index) {
            records.edit(index)[posix::STATS] = 0;
        }
    }
    return detect::JobView(profile).observe(set == detect::FeatureSet::totals);
}

RunList TrainingData::all() const {
    RunList list(runs.size());
    std::ranges::transform(runs, list.begin(), [](const LabelledRun& run) { return &run; });
    return list;
}

RunList TrainingData::without(Part part) const {
    RunList list = all();
    std::erase_if(list, [&](const LabelledRun* run) { return run->part == part; });
    return list;
}

TrainingData load_training_data(const DataRequest& request, const std::vector<std::string>& patterns,
                                detect::FeatureSet set, double weak_share, const KnowledgeFiles& knowledge,
                                unsigned threads) {
    const LabelMap map =
        request.label_map.empty() ? LabelMap(patterns) : LabelMap::load(request.label_map, patterns, knowledge);
    TrainingData data;
    for (const std::string& path : request.labelled) {
        std::ranges::move(read_label_file(path, map, set), std::back_inserter(data.runs));
    }
    observe_logs(data.runs, set, threads);
    for (const std::string& pattern : patterns) {
        if (std::ranges::none_of(data.runs, [&](const LabelledRun& run) { return run.label(pattern).has_value(); })) {
            data.notes.push_back(fmt::format("no run is labelled for {}", pattern));
        }
    }
    if (!request.weak.empty()) {
        add_weak_runs(request.weak, weak_share, threads, data);
    }
    return data;
}

} // namespace iosage::train

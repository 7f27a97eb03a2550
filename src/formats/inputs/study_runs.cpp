#include "formats/inputs/study_runs.h"

#include <algorithm>
#include <filesystem>

#include "formats/darshan/dxt.h"
#include "formats/inputs/inputs.h"

namespace iosage::formats {
namespace {

std::shared_ptr<const Trace> open_events(const InputList& inputs, std::size_t index) {
    const auto source = std::make_shared<Source>(inputs.open(index));
    if (source->trace() != nullptr) {
        return {source, source->trace()};
    }
    // The trace points into the log and its profile.
    struct Log {
        std::shared_ptr<Source> source;
        Profile profile;
        std::unique_ptr<Trace> dxt{};
    };
    const auto log = std::make_shared<Log>(Log{source, source->read_profile(diagnosed_modules)});
    if (source->darshan_log() == nullptr || !log->profile.present.has_any(dxt_modules)) {
        throw Error(ErrorKind::unsupported, inputs.paths[index], "this log has counters, but no single calls",
                    "record the job with DXT_ENABLE_IO_TRACE=1, or with iosage run");
    }
    log->dxt = darshan::open_dxt_trace(*source->darshan_log(), log->profile);
    return {log, log->dxt.get()};
}

/// Runs that share a folder have its label, and differ as cases.
RunLabel label_of(const InputList& runs, const std::string& path) {
    const bool shares_folder = runs.run_names.contains(path);
    const auto parts = runs.trace_parts.find(path);
    if (!shares_folder && (parts == runs.trace_parts.end() || parts->second.size() < 2)) {
        return label_of_run(path);
    }
    std::error_code ignored;
    RunLabel label = label_of_run(std::filesystem::absolute(path, ignored).parent_path());
    if (shares_folder) {
        label.case_name.append(label.case_name.empty() ? "" : "-").append(runs.run_names.at(path));
    }
    return label;
}

} // namespace

StudyRuns find_runs(const std::vector<std::string>& arguments) {
    const auto runs = std::make_shared<const InputList>(separate_runs(arguments));
    StudyRuns found{.errors = runs->errors};
    for (std::size_t index = 0; index < runs->paths.size(); ++index) {
        const std::string& path = runs->paths[index];
        found.runs.push_back({path, label_of(*runs, path), [runs, index] { return open_events(*runs, index); }});
    }
    std::ranges::stable_sort(found.runs, {}, &StudyRun::label);
    return found;
}

} // namespace iosage::formats

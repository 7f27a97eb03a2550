#include "app/study_runs.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/inputs.h"
#include "detect/file_use.h"
#include "formats/darshan/dxt_trace.h"

namespace iosage {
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
    if (source->darshan_log() == nullptr || !log->profile.present.has_any(darshan::dxt_modules)) {
        throw Error(ErrorKind::unsupported, inputs.paths[index], "this log has counters, but no single calls",
                    "record the job with DXT_ENABLE_IO_TRACE=1, or with iosage run");
    }
    log->dxt = darshan::open_dxt_trace(*source->darshan_log(), log->profile);
    return {log, log->dxt.get()};
}

} // namespace

StudyRuns find_runs(const std::vector<std::string>& arguments) {
    const auto inputs = std::make_shared<InputList>(expand_inputs(arguments));
    StudyRuns found{.errors = inputs->errors};
    std::set<std::filesystem::path> seen;
    for (std::size_t index = 0; index < inputs->paths.size(); ++index) {
        const std::string& path = inputs->paths[index];
        std::error_code failure;
        if (const std::filesystem::path real = std::filesystem::canonical(path, failure);
            failure || seen.insert(real).second) {
            const bool is_several = inputs->trace_parts.contains(path) && inputs->trace_parts.at(path).size() > 1;
            const std::string place =
                is_several ? std::filesystem::absolute(path, failure).parent_path().string() : path;
            found.runs.push_back({path, label_of_run(place), [inputs, index] { return open_events(*inputs, index); }});
        }
    }
    std::ranges::stable_sort(found.runs, {}, &StudyRun::label);
    return found;
}

} // namespace iosage

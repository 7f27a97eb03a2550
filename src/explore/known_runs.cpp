#include "explore/known_runs.h"

#include <filesystem>

#include "formats/inputs/inputs.h"
#include "formats/inputs/study_runs.h"

namespace iosage::explore {
namespace {

constexpr const char* layout_help = "give --like a folder that holds traces as APPLICATION/CASE/NUMBER";

/// A run may be named by its folder, or by the folder of its trace within that.
bool is_same_run(const std::string& first, const std::string& second) {
    const auto place_of = [](const std::string& path) {
        std::error_code failure;
        const std::string real = std::filesystem::canonical(path, failure);
        return (failure ? path : real) + '/';
    };
    const std::string one = place_of(first);
    const std::string other = place_of(second);
    return one.starts_with(other) || other.starts_with(one);
}

} // namespace

KnownRuns::KnownRuns(std::string folder, const std::function<Aggregate(const Trace&)>& sum_up,
                     std::vector<Error>& errors)
    : folder_(std::move(folder)) {
    formats::StudyRuns found = formats::find_runs({folder_});
    for (const formats::StudyRun& run : found.runs) {
        try {
            runs_.push_back({run.path, run.label, signature_of(sum_up(*run.open()))});
        } catch (...) {
            found.errors.push_back(formats::current_input_error(run.path));
        }
    }
    if (runs_.empty()) {
        throw found.errors.empty() ? Error(ErrorKind::not_found, folder_, "it holds no traces", layout_help)
                                   : Error(found.errors[0]);
    }
    errors.insert(errors.end(), found.errors.begin(), found.errors.end());
}

Resemblance KnownRuns::judge(const Aggregate& aggregate, const std::string& path) const {
    if (!aggregate.events) {
        throw Error(ErrorKind::usage, aggregate.source, "it has counters but no events, which --like needs",
                    "give a trace; DXT_ENABLE_IO_TRACE=1 makes Darshan record events");
    }
    std::vector<KnownRun> others;
    for (const Run& run : runs_) {
        if (!is_same_run(run.path, path)) {
            others.push_back({run.label.application, run.label.text(), &run.signature});
        }
    }
    if (others.empty()) {
        throw Error(ErrorKind::not_found, folder_, "it holds no run but the one that is to be named", layout_help);
    }
    return find_resemblance(signature_of(aggregate), others);
}

} // namespace iosage::explore

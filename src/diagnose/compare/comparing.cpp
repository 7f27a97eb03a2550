#include "diagnose/compare/comparing.h"

#include <fmt/format.h>

#include <set>

#include "formats/inputs/inputs.h"

namespace iosage::diagnose {
namespace {

Profile read_one_job(const std::string& path, unsigned threads) {
    const formats::InputList inputs = formats::expand_inputs({path});
    if (!inputs.errors.empty()) {
        throw Error(inputs.errors[0]);
    }
    if (inputs.paths.size() == 1) {
        return inputs.open(0).read_profile(diagnosed_modules, threads);
    }
    std::set<std::optional<std::int64_t>> jobs;
    for (std::size_t index = 0; index < inputs.paths.size(); ++index) {
        const Job job = inputs.open(index).read_profile({}, threads).job;
        jobs.insert(job.id);
        if (jobs.size() > 1 || job.processes > 1) {
            throw Error(ErrorKind::usage, path, fmt::format("it holds {} runs", inputs.paths.size()),
                        "name one of them");
        }
    }
    formats::MergedInputs merged = formats::read_merged(inputs, diagnosed_modules, threads);
    if (!merged.profile || !merged.errors.empty()) {
        throw Error(merged.errors.at(0));
    }
    merged.profile->source = path;
    return std::move(*merged.profile);
}

ComparedRun prepare(const std::string& path, const Diagnoser& diagnoser, unsigned threads) {
    const Profile profile = read_one_job(path, threads);
    detect::JobView job(profile);
    return prepare_comparison(job, diagnoser.diagnose(profile).diagnosis);
}

} // namespace

Comparison compare_inputs(const std::string& before, const std::string& after, const Diagnoser& diagnoser,
                          unsigned threads) {
    const ComparedRun first = prepare(before, diagnoser, threads);
    return compare(first, prepare(after, diagnoser, threads));
}

} // namespace iosage::diagnose

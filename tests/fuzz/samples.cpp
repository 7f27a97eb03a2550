#include "fuzz/samples.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/places.h"
#include "explore/aggregate/aggregate_builder.h"
#include "formats/source.h"
#include "workflow/snapshot_file.h"

namespace iosage::fuzz {
namespace {

namespace fs = std::filesystem;

fs::path in_repository(std::string_view path) {
    return fs::path(testing::source_folder) / path;
}

} // namespace

const Shipped& shipped() {
    static const Shipped all;
    return all;
}

SampleJob::SampleJob(const std::string& name)
    : profile(formats::Source::open(in_repository("examples/scenarios") / name / "job.darshan")
                  .read_profile(diagnosed_modules)),
      diagnosis(detect::diagnose(view, shipped().detector, shipped().cards, detect::default_threshold)) {
    const fs::path root = in_repository("examples/scenarios") / name / "files";
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
        if (entry.is_regular_file()) {
            const std::string path = entry.path().lexically_relative(root);
            const std::string text = read_file(entry.path());
            folder.files.push_back({path, text, jobfiles::recognise_syntax(path, text)});
        }
    }
    std::ranges::sort(folder.files, {}, &jobfiles::JobFile::path);
}

SampleJob& sample_job(const std::string& name) {
    static std::map<std::string, SampleJob> jobs;
    const std::string known =
        fs::exists(in_repository("examples/scenarios") / name / "job.darshan") ? name : "wrf-restart";
    return jobs.try_emplace(known, known).first->second;
}

const Trace& sample_trace() {
    static const formats::Source source = formats::Source::open(in_repository("examples/study/results/python/edge/1"));
    return *source.trace();
}

const explore::Aggregate& sample_aggregate() {
    static const explore::Aggregate aggregate = [] {
        explore::AggregateBuilder builder({});
        return builder.build(scan(sample_trace(), {builder.observer()}, 1), 1);
    }();
    return aggregate;
}

const workflow::Snapshot& sample_snapshot() {
    static const workflow::Snapshot snapshot = [] {
        const std::string path = in_repository("examples/workflows/snapshots.jsonl");
        workflow::Snapshot first = workflow::read_snapshots(read_file(path), path).at(0).snapshot;
        first.complete();
        return first;
    }();
    return snapshot;
}

} // namespace iosage::fuzz

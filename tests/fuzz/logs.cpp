#include <cmath>

#include "core/summarise/profile_builder.h"
#include "explore/aggregate/aggregate_builder.h"
#include "explore/aggregate/counter_aggregate.h"
#include "explore/explore.h"
#include "export/records.h"
#include "fleet/job_row.h"
#include "forecast/model.h"
#include "forecast/run.h"
#include "formats/darshan/dxt.h"
#include "formats/source.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/slow_steps.h"
#include "fuzz/targets.h"
#include "workflow/analysis.h"
#include "workflow/observed/assembly.h"
#include "workflow/observed/recorded_tasks.h"

namespace iosage::fuzz {
namespace {

void diagnose_and_advise(const Profile& profile) {
    detect::JobView job(profile);
    detect::Diagnosis diagnosis = detect::diagnose(job, shipped().detector, shipped().cards, detect::default_threshold);
    for (const detect::Finding& finding : diagnosis.findings) {
        require(std::isfinite(finding.seconds) && finding.seconds >= 0, "a finding costs a possible time");
    }
    if (takes_slow_step()) {
        shipped().advisor.advise(job, diagnosis, shipped().cards, {});
    }
    fleet::describe_job(job, diagnosis, "model");
    detect::diagnose(job, detect::Detector::from_rules(), shipped().cards, detect::default_threshold);
}

void explore_all_views(const explore::Aggregate& aggregate) {
    if (takes_slow_step()) {
        is_accepted([&] {
            explore::explore(aggregate, {.for_page = true, .threads = 1}, shipped().rule_book, shipped().cards);
        });
    }
}

void analyse_tasks(std::vector<workflow::ObservedTask> tasks) {
    if (!tasks.empty()) {
        is_accepted([&] {
            workflow::analyse(workflow::assemble(std::move(tasks), {}), advise::Site(), shipped().stage_rules);
        });
    }
}

void forecast_from(const Trace& trace) {
    const forecast::Run run = forecast::read_run(trace, 1).run;
    if (!run.streams.empty()) {
        constexpr std::size_t history = 8;
        forecast::fit_calls({&run}, history);
        is_accepted([&] { forecast::fit_bursts({&run}, {}); });
    }
}

void analyse_trace(const Trace& trace) {
    ProfileBuilder counters;
    explore::AggregateBuilder sums({});
    const ScanResult scanned = scan(trace, {counters.observer(), sums.observer()}, 1);
    diagnose_and_advise(counters.build(scanned));
    explore_all_views(sums.build(scanned, 1));
    if (takes_slow_step()) {
        analyse_tasks(workflow::tasks_of_trace(trace, true, 1).tasks);
        forecast_from(trace);
        exporting::read_all_records(trace, [](const auto&) {});
    }
}

void analyse_source(const formats::Source& source) {
    if (source.trace() != nullptr) {
        analyse_trace(*source.trace());
        return;
    }
    const Profile profile = source.read_profile(ModuleSet::all(), 1);
    diagnose_and_advise(profile);
    explore_all_views(explore::aggregate_counters(profile));
    analyse_tasks({workflow::task_of_log(profile)});
    if (source.darshan_log() != nullptr && profile.present.has_any(dxt_modules)) {
        is_accepted([&] { analyse_trace(*darshan::open_dxt_trace(*source.darshan_log(), profile)); });
    }
}

} // namespace

void read_log(std::string_view input) {
    analyse_source(formats::Source(InputFile::from_bytes("input", input)));
}

void read_dftracer(std::string_view input) {
    analyse_source(formats::Source(InputFile::from_bytes("input.pfw", input)));
}

void read_trace_folder(std::string_view input) {
    const Unpacked files(unbundle(input));
    analyse_source(formats::Source::open(files.paths().size() == 1 ? files.paths()[0] : files.folder()));
}

} // namespace iosage::fuzz

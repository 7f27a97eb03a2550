#include "workflow/analysis.h"

#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

/// Whether its time may be lost to I/O, to waiting, or to how its work is divided.
bool may_lose_time(const StageResult& stage) {
    if (stage.judgement.is_determined()) {
        return !stage.judgement.is_compute_bound();
    }
    return stage.is_judged && (stage.busy_cores < busy_core || stage.snapshot.number("io_time_ratio") >= 0.25);
}

} // namespace

void rank_gains(Analysis& analysis) {
    // A stage that runs beside longer ones shortens no run, but it may still take many core hours.
    constexpr double costly_share = 0.1;
    std::vector<Gain>& gains = analysis.gains;
    for (Index index = 0; index < analysis.stages.size() && analysis.task_seconds; ++index) {
        const StageResult& stage = analysis.stages[index];
        const double saving = stage.saving_seconds.value_or(0);
        const bool is_costly = stage.task_seconds > costly_share * analysis.task_seconds.value_or(0) &&
                               (stage.judgement.is_determined() || stage.busy_cores);
        if (may_lose_time(stage) && (saving > least_gain * analysis.basis_seconds || is_costly)) {
            gains.push_back({.stage = index, .seconds = saving, .is_explained = stage.judgement.is_determined()});
        }
    }
    for (std::size_t index = 0; index < analysis.findings.size(); ++index) {
        if (const WorkflowFinding& finding = analysis.findings[index]; finding.saving_seconds > 0) {
            gains.push_back({.finding = index,
                             .seconds = finding.saving_seconds.value_or(0),
                             .is_explained = finding.is_explained});
        }
    }
    std::ranges::stable_sort(gains, std::greater(), &Gain::seconds);
    const double run =
        std::max(analysis.basis_seconds, analysis.makespan.value_or(0) - analysis.budget.gaps.seconds.value_or(0));
    const auto first =
        std::ranges::find_if(gains, [&](const Gain& gain) { return gain.stage && gain.seconds > least_gain * run; });
    if (first != gains.end()) {
        analysis.stage_to_fix = first->stage;
    }
}

} // namespace iosage::workflow

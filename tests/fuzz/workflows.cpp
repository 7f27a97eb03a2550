#include <cmath>

#include "formats/table.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/targets.h"
#include "workflow/analysis.h"
#include "workflow/report/report.h"
#include "workflow/scoring/answer_scores.h"

namespace iosage::fuzz {
namespace {

using namespace workflow;

void analyse_run(Workflow run) {
    if (!run.tasks.empty()) {
        const advise::Site site{.local_scratch = "/local", .file_systems = {{"/", "lustre", {}, {}, 1e9, 1e10, 1e-3}}};
        const Analysis analysis = analyse(std::move(run), site, shipped().stage_rules);
        require(analysis.critical_seconds.value_or(0) >= 0, "a critical path takes a possible time");
        double parts = 0;
        for (const NamedPart& named : parts_of(analysis.budget)) {
            parts += named.part->seconds.value_or(0);
        }
        const double makespan = analysis.makespan.value_or(0);
        require(!analysis.budget.command.seconds || !std::isfinite(parts) ||
                    std::abs(parts - makespan) <= 1e-6 * (1 + makespan),
                "a run's parts add up to it");
        render_workflows({.reports = {{analysis}}}, render::Format::text, {});
    }
}

void score(const std::vector<Answer>& answers) {
    const Annotation truth{"compute_bound", {"cpu_util_pct: 94"}};
    std::vector<Attempt> attempts;
    attempts.reserve(answers.size());
    for (const Answer& answer : answers) {
        attempts.push_back({&answer, &sample_snapshot(), &truth});
    }
    score_answers(attempts, {"compute_bound", "data_skew"}, shipped().stage_rules);
}

} // namespace

void read_workflow(std::string_view input) {
    const std::vector<BundledFile> given = unbundle(input);
    const InputFile file = InputFile::from_bytes(given[0].path, given[0].content);
    const formats::InputFormat* format =
        formats::recognise(file, {formats::Content::workflow, formats::Content::snapshots});
    if (format == nullptr) {
        score(read_answers(given[0].content, "input"));
    } else if (format->read_workflow != nullptr) {
        analyse_run(format->read_workflow(file));
    } else if (format->read_workflow_parts != nullptr) {
        analyse_run(format->read_workflow_parts(Unpacked(given).paths()));
    } else {
        count_tasks(analyse({}, read_snapshots(given[0].content, "input"), shipped().stage_rules));
    }
}

} // namespace iosage::fuzz

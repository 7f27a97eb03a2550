#include "advise/llm/conditions.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "advise/clue.h"
#include "advise/patch.h"
#include "advise/recognition.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

/// The right edit of a fio job depends on all its options, so only the one that IOSage works out will do.
bool is_same_edit(const Recommendation& advice, const Remedy& remedy, const Stack& stack, const Facts& facts) {
    Recommendation own;
    for (const Action& action : remedy.change) {
        const Step step = plan({action, stack, facts});
        own.edits.insert(own.edits.end(), step.edits.begin(), step.edits.end());
    }
    const auto ours = with_change(facts.setup().folder, own);
    const auto theirs = with_change(facts.setup().folder, advice);
    return ours && theirs &&
           std::ranges::equal(ours->files, theirs->files, {}, &jobfiles::JobFile::text, &jobfiles::JobFile::text);
}

bool allows(const Recommendation& advice, const Remedy& remedy, const Stack& stack, const Facts& facts) {
    return !shows_any(remedy.unless, stack, facts) && std::ranges::all_of(remedy.only_with, [&](const Action& action) {
        return plan({action, stack, facts}).is_in_force();
    }) && (remedy.change[0].kind != ActionKind::fio || is_same_edit(advice, remedy, stack, facts));
}

} // namespace

void hold_to_conditions(Recommendation& advice, const std::string& key, const Question& question,
                        const std::function<bool(const Action&)>& sets_key) {
    const JobSetup setup(question.job.profile().job, question.folder, question.advisor.site());
    const std::vector<detect::Finding>& findings = question.diagnosis.findings;
    const auto found = std::ranges::find(findings, advice.finding, &detect::Finding::id);
    const detect::Finding none;
    const detect::Finding& finding = found == findings.end() ? none : *found;
    const Facts facts(question.job, setup, finding, finding.members);
    bool is_ruled_out = false;
    for (const Stack& stack : question.advisor.stacks()) {
        for (const Remedy& remedy : stack.remedies) {
            if (std::ranges::none_of(remedy.change, sets_key) || !uses_stack(stack, question.job, setup)) {
                continue;
            }
            if (allows(advice, remedy, stack, facts)) {
                const std::string hazard = hazard_of(remedy, stack, facts);
                advice.hazard = hazard.empty() ? advice.hazard : hazard;
                return;
            }
            is_ruled_out = true;
        }
    }
    if (is_ruled_out) {
        advice.doubts.push_back(fmt::format("the job's other settings rule out this change of {}", key));
    }
}

} // namespace iosage::advise

#include "advise/candidate.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "advise/edit.h"
#include "base/glob.h"
#include "base/statistics.h"
#include "base/text.h"
#include "support/jobfiles/script.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

/// A remedy for less of a finding than this would be a distraction.
constexpr double least_weight = 0.1;

void add_caution(Recommendation& recommendation, const std::string& caution) {
    if (std::ranges::count(recommendation.cautions, caution) == 0) {
        recommendation.cautions.push_back(caution);
    }
}

void add_step(Recommendation& recommendation, Step step) {
    if (step.suggestion) {
        recommendation.suggestion = std::move(step.suggestion);
    }
    if (step.edits.empty() && !step.loose.text.empty()) {
        recommendation.settings.push_back(step.loose);
        if (recommendation.settings.size() == 1 && !step.file.empty() && step.line > 0) {
            recommendation.where = fmt::format("{}, near line {}", step.file, step.line);
        }
    }
    std::move(step.edits.begin(), step.edits.end(), std::back_inserter(recommendation.edits));
    if (!step.hazard.empty()) {
        recommendation.hazard += (recommendation.hazard.empty() ? "" : " ") + step.hazard;
    }
    for (const std::string& caution : step.cautions) {
        add_caution(recommendation, caution);
    }
}

Recommendation describe(const Remedy& remedy, const Stack& stack, const Facts& facts, const detect::Finding& finding) {
    Recommendation recommendation;
    recommendation.finding = finding.id;
    recommendation.remedy = remedy.id;
    recommendation.summary = facts.fill(remedy.summary);
    recommendation.change_class = remedy.change_class;
    recommendation.has_same_results = remedy.has_same_results;
    recommendation.is_rewrite = is_rewrite(remedy);
    recommendation.hazard = hazard_of(remedy, stack, facts);
    recommendation.seconds = finding.seconds * weight_of(facts.job(), finding, facts.files());
    recommendation.where = remedy.where;
    recommendation.effect = facts.fill(remedy.effect);
    recommendation.needs = facts.fill(remedy.needs);
    recommendation.not_when = facts.fill(remedy.not_when);
    recommendation.confirm = facts.fill(remedy.confirm);
    for (const std::string& guess : facts.guesses(remedy.summary)) {
        add_caution(recommendation, guess);
    }
    if (!remedy.unverified.empty()) {
        add_caution(recommendation, "Not verified: " + facts.fill(remedy.unverified));
    }
    return recommendation;
}

bool is_comment(std::string_view line, const JobFile& file) {
    const bool is_directive = !file.path.ends_with(".py") && line.starts_with("#define");
    return (line.starts_with('#') && !is_directive) || line.starts_with("//") || line.starts_with("* ") ||
           line.starts_with('!') || line.starts_with(';');
}

bool has_text(const Indicator& indicator, const JobFile& file) {
    if (!indicator.in.empty() && !path_matches_any(indicator.in, lower_case(file.path))) {
        return false;
    }
    const std::string content = lower_case(file.text);
    return std::ranges::any_of(split(content, '\n'), [&](std::string_view line) {
        return !is_comment(trim(line), file) && matches_any(indicator.text, line);
    });
}

/// In the log's command, or in the script that starts it; without one, in any script.
bool has_word(const Indicator& indicator, const JobSetup& setup) {
    const auto fits = [&](std::string_view text) {
        const std::string lower = lower_case(text);
        return matches_any(indicator.words, lower) ||
               std::ranges::any_of(split_words(lower),
                                   [&](std::string_view word) { return matches_any(indicator.words, word); });
    };
    const auto is_in_step = [&](const jobfiles::Step& step) {
        return std::ranges::any_of(step.command.words, fits, &jobfiles::Word::text) ||
               std::ranges::any_of(step.command.assignments, [&](const jobfiles::Word& word) {
                   return fits(std::string_view(word.text).substr(word.text.find('=') + 1));
               });
    };
    return std::ranges::any_of(setup.words, fits) || std::ranges::any_of(setup.folder.files, [&](const JobFile& file) {
               return file.syntax == jobfiles::Syntax::shell && (!setup.launch || setup.launch->script == &file) &&
                      std::ranges::any_of(jobfiles::scan_script(file).steps, is_in_step);
           });
}

bool has_input(const Indicator& indicator, const detect::JobView& job) {
    return std::ranges::any_of(job.activity().files, [&](const detect::FileUse& file) {
        return file.is_input() && path_matches_any(indicator.reads, file.name);
    });
}

bool shows(const Indicator& indicator, const Stack& stack, const Facts& facts) {
    const JobSetup& setup = facts.setup();
    const auto is_shown = [&](const Indicator& other) { return shows(other, stack, facts); };
    return facts.all_hold(indicator.when) && (!indicator.has || may_be_set({*indicator.has, stack, facts})) &&
           (indicator.text.empty() ||
            std::ranges::any_of(setup.folder.files, [&](const JobFile& file) { return has_text(indicator, file); })) &&
           (indicator.words.empty() || has_word(indicator, setup)) &&
           (indicator.reads.empty() || has_input(indicator, facts.job())) &&
           std::ranges::all_of(indicator.with, is_shown) && std::ranges::none_of(indicator.without, is_shown);
}

std::optional<Candidate> candidate_of(const Remedy& remedy, const Stack& stack, const Facts& facts) {
    const detect::Finding& finding = facts.finding();
    const JobSetup& setup = facts.setup();
    const auto planned = [&](const Action& action) { return plan({action, stack, facts}); };
    std::vector<std::string> open_keys;
    for (const Action& action : remedy.only_with) {
        const Step step = planned(action);
        if (!step.is_in_force()) {
            return std::nullopt;
        }
        if (step.is_open) {
            open_keys.push_back(action.key);
        }
    }
    Candidate candidate{&remedy, stack.level, facts.files(), {}, {}};
    Step principal = remedy.change.empty() ? Step() : planned(remedy.change[0]);
    for (const Action& action : remedy.same_as) {
        if (Step other = planned(action); other.state == Step::State::set_already && principal.present.empty()) {
            principal = std::move(other);
        }
    }
    // What the log's own command has is in force, and tells nothing new.
    if (principal.state == Step::State::set_already && !remedy.only_eases && !principal.file.empty()) {
        candidate.already_set = {finding.id,     remedy.id,         principal.file,
                                 principal.line, principal.present, facts.fill(remedy.confirm)};
        return candidate;
    }
    if (principal.state != Step::State::needed || shows_any(remedy.unless, stack, facts)) {
        return std::nullopt;
    }
    Recommendation recommendation = describe(remedy, stack, facts, finding);
    if (!open_keys.empty()) {
        add_caution(recommendation,
                    fmt::format("The script does not show the value of {}, on which this change depends.",
                                join(open_keys, " or ")));
    }
    for (std::size_t index = 0; index < remedy.change.size(); ++index) {
        Step step = index == 0 ? principal : planned(remedy.change[index]);
        if (step.state == Step::State::needed && !shows_any(remedy.change[index].unless, stack, facts)) {
            step.edits.resize(open_keys.empty() ? step.edits.size() : 0);
            add_step(recommendation, std::move(step));
        }
    }
    share_new_groups(recommendation.edits, setup.folder);
    show_together(recommendation.edits, setup.folder);
    candidate.recommendation = std::move(recommendation);
    return candidate;
}

void add_variations(Recommendation& change, const Remedy& remedy, const Stack& stack, const Facts& facts) {
    const auto is_same = [](const std::vector<Edit>& one, const std::vector<Edit>& other) {
        return std::ranges::equal(one, other, {}, &Edit::bytes, &Edit::bytes);
    };
    for (const double factor : remedy.factors) {
        const auto other = candidate_of(remedy, stack, facts.scaled(remedy.searched, factor));
        if (!other || !other->recommendation) {
            continue;
        }
        const std::vector<Edit>& edits = other->recommendation->edits;
        if (!edits.empty() && !is_same(edits, change.edits) &&
            std::ranges::none_of(change.variations, [&](auto& known) { return is_same(edits, known.edits); })) {
            change.variations.push_back({factor, other->recommendation->summary, edits});
        }
    }
}

} // namespace

double weight_of(const detect::JobView& job, const detect::Finding& finding, const detect::FileList& files) {
    if (files.size() == finding.members.size()) {
        return 1;
    }
    const detect::Amount amount = finding.behaviour.amounts[detect::Amount::top_layer_seconds] > 0
                                      ? detect::Amount::top_layer_seconds
                                      : detect::Amount::files;
    double part = 0;
    for (const std::uint32_t file : files) {
        part += job.activity().files[file].amounts[amount];
    }
    return std::min(1.0, share_of(part, finding.behaviour.amounts[amount]));
}

std::optional<Facts> match(const RuleScope& scope, detect::JobView& job, const JobSetup& setup,
                           const detect::Finding& finding) {
    if (!matches_any(scope.findings, finding.id) ||
        (!scope.programs.empty() && !matches_any(scope.programs, setup.program))) {
        return std::nullopt;
    }
    detect::FileList files = finding.members;
    if (!scope.files.empty() || !scope.except_files.empty()) {
        std::erase_if(files, [&](std::uint32_t file) {
            const std::string_view name = job.activity().files[file].name;
            return (!scope.files.empty() && !path_matches_any(scope.files, name)) ||
                   path_matches_any(scope.except_files, name);
        });
        if (files.empty() || weight_of(job, finding, files) < least_weight) {
            return std::nullopt;
        }
    }
    Facts facts(job, setup, finding, std::move(files));
    return facts.all_hold(scope.when) ? std::optional(std::move(facts)) : std::nullopt;
}

std::optional<Candidate> consider(const Remedy& remedy, const Stack& stack, detect::JobView& job, const JobSetup& setup,
                                  const detect::Finding& finding) {
    const std::optional<Facts> facts = match(remedy.scope, job, setup, finding);
    std::optional<Candidate> candidate = facts ? candidate_of(remedy, stack, *facts) : std::nullopt;
    if (facts && candidate && candidate->recommendation && !candidate->recommendation->edits.empty()) {
        add_variations(*candidate->recommendation, remedy, stack, *facts);
    }
    return candidate;
}

bool is_rewrite(const Remedy& remedy) {
    return !remedy.change.empty() &&
           (remedy.change[0].kind == ActionKind::source || remedy.change[0].kind == ActionKind::script);
}

bool shows_any(const std::vector<Indicator>& indicators, const Stack& stack, const Facts& facts) {
    return std::ranges::any_of(indicators, [&](const Indicator& indicator) { return shows(indicator, stack, facts); });
}

std::string hazard_of(const Remedy& remedy, const Stack& stack, const Facts& facts) {
    std::vector<std::string> hazards;
    if (!remedy.hazard.empty() && !shows_any(remedy.safe_if, stack, facts)) {
        hazards.push_back(remedy.hazard);
    }
    for (const Indicator& indicator : remedy.hazard_if) {
        if (shows(indicator, stack, facts)) {
            hazards.push_back(indicator.hazard);
        }
    }
    return facts.fill(join(hazards, " "));
}

} // namespace iosage::advise

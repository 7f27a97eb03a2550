#include "advise/advisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "advise/candidate.h"
#include "advise/recognition.h"
#include "advise/remedy_file.h"
#include "advise/source/sources.h"
#include "base/glob.h"

namespace iosage::advise {
namespace {

/// More alternatives would bury the first choice.
constexpr std::size_t most_alternatives = 2;
/// A finding counts as dealt with when this much of it is.
constexpr double most_of_it = 0.8;

detect::FileList joined(const detect::FileList& a, const detect::FileList& b) {
    detect::FileList all;
    std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(all));
    return all;
}

detect::FileList common(const detect::FileList& a, const detect::FileList& b) {
    detect::FileList both;
    std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
    return both;
}

class RemedySelection {
public:
    RemedySelection(detect::JobView& job, const JobSetup& setup, const std::vector<Stack>& stacks,
                    bool only_by_design = false)
        : job_(job), setup_(setup) {
        for (const Stack& stack : stacks) {
            if (!(only_by_design && stack.by_design.empty()) && uses_stack(stack, job, setup)) {
                stacks_.push_back(&stack);
            }
        }
    }

    void mark_by_design(std::vector<detect::Finding>& findings) {
        for (detect::Finding& finding : findings) {
            if (finding.worth_changing) {
                mark_if_by_design(finding);
            }
        }
    }

    void mark_if_by_design(detect::Finding& finding) {
        for (const Stack* stack : stacks_) {
            for (const ByDesign& rule : stack->by_design) {
                const auto facts = match(rule.scope, job_, setup_, finding);
                if (facts && weight_of(job_, finding, facts->files()) >= most_of_it) {
                    finding.worth_changing = false;
                    finding.by_design = rule.reason;
                    return;
                }
            }
        }
    }

    std::vector<Candidate> candidates_for(const detect::Finding& finding, std::vector<std::string>& warnings) {
        std::vector<Candidate> candidates;
        for (const Stack* stack : stacks_) {
            for (const Remedy& remedy : stack->remedies) {
                auto candidate = consider(remedy, *stack, job_, setup_, finding);
                if (candidate && !setup_.site.bans(remedy)) {
                    candidates.push_back(std::move(*candidate));
                } else if (candidate && candidate->recommendation) {
                    warnings.push_back(
                        fmt::format("the site bans the remedy {}, which would fit {}", remedy.id, finding.id));
                }
            }
        }
        // The user's own lines go before advice in words, and an edit before a suggestion.
        std::ranges::stable_sort(candidates, {}, [](const Candidate& one) {
            const bool has_lines = is_rewrite(*one.remedy);
            return std::tuple(one.level, !has_lines, has_lines && one.recommendation && one.recommendation->suggestion);
        });
        return candidates;
    }

    /// A change that the job files have and the log lacks makes the log's picture of those files out of date.
    void note_fixed_files(const std::vector<Candidate>& candidates) {
        for (const Candidate& candidate : candidates) {
            if (candidate.already_set) {
                fixed_.emplace_back(candidate.files, *candidate.already_set);
            }
        }
    }

    void choose(const detect::Finding& finding, std::vector<Candidate> candidates, const detect::Card* card) {
        const detect::FileList fixed = report_fixed_files(finding);
        detect::FileList claimed = fixed;
        bool is_answered = !fixed.empty();
        std::size_t alternatives = 0;
        for (Candidate& candidate : candidates) {
            if (!candidate.recommendation || covers(finding, fixed, candidate.files)) {
                continue;
            }
            const bool is_second = is_answered && (claimed.empty() || covers(finding, claimed, candidate.files));
            if ((!is_second || alternatives < most_alternatives) &&
                take(finding, candidate, *candidate.recommendation, is_second)) {
                alternatives += is_second ? 1U : 0U;
                claimed = joined(claimed, candidate.files);
            }
            is_answered = true;
        }
        if (card != nullptr &&
            (!is_answered || (!claimed.empty() && weight_of(job_, finding, claimed) < 1 - most_of_it))) {
            advice_.recommendations.push_back(general_advice(finding, *card));
        }
    }

    Advice finish(const detect::Diagnosis& diagnosis) {
        std::vector<Recommendation>& all = advice_.recommendations;
        const auto cause_of = [&](const Recommendation& entry) {
            const detect::Finding* finding = diagnosis.find(entry.finding);
            return finding->symptom_of.empty() ? finding : diagnosis.find(finding->symptom_of);
        };
        const auto is_setting = [](const Recommendation& entry) {
            return !entry.edits.empty() || !entry.settings.empty();
        };
        // A change to the calls does little where the time is above them, though a setting is still worth a try.
        const auto is_above_calls = [&](const Recommendation& entry) {
            return cause_of(entry)->library_cause || cause_of(entry)->id == detect::intermediate_id;
        };
        // A symptom's general advice would compete with the change for its cause. So would all advice on a measured
        // one, which shows only that the files are slow. The files' place stays wrong whatever else changes.
        std::erase_if(all, [&](const Recommendation& entry) {
            const detect::FindingKind kind = diagnosis.find(entry.finding)->kind;
            const bool competes =
                kind == detect::FindingKind::measured ||
                (is_above_calls(entry) && kind != detect::FindingKind::storage && !is_setting(entry)) ||
                (kind == detect::FindingKind::pattern && general_.contains(entry.remedy));
            return competes && cause_of(entry)->id != entry.finding &&
                   std::ranges::count(entry.also_for, cause_of(entry)->id) == 0;
        });
        const auto rank = [&](const Recommendation& entry) {
            const detect::Finding* cause = cause_of(entry);
            const bool is_for_cause = cause->id == entry.finding || std::ranges::count(entry.also_for, cause->id) > 0;
            return std::tuple(!entry.is_alternative, diagnosis.findings.data() - cause,
                              is_above_calls(entry) && is_for_cause, is_setting(entry), cause->id == entry.finding,
                              entry.seconds);
        };
        std::ranges::stable_sort(all, std::greater(), rank);
        return std::move(advice_);
    }

private:
    [[nodiscard]] bool covers(const detect::Finding& finding, const detect::FileList& cover,
                              const detect::FileList& files) const {
        const detect::FileList both = common(cover, files);
        return !both.empty() && weight_of(job_, finding, both) >= weight_of(job_, finding, files) / 2;
    }

    /// The files of the settings so far that are meant for this finding too, or of all.
    [[nodiscard]] detect::FileList changed_for(const detect::Finding& finding, bool by_any = false) const {
        detect::FileList all;
        for (const auto& [remedy, files] : settings_) {
            if (by_any || matches_any(remedy->scope.findings, finding.id)) {
                all = joined(all, files);
            }
        }
        return all;
    }

    /// Returns whether the recommendation now stands for the finding.
    bool take(const detect::Finding& finding, const Candidate& candidate, Recommendation& recommendation,
              bool is_second) {
        if (Recommendation* earlier = find(recommendation)) {
            if (!is_second) {
                earlier->also_for.push_back(finding.id);
            }
            return !is_second;
        }
        // Rewriting the source is no alternative to a setting that does the same.
        const bool is_setting = !candidate.remedy->change.empty();
        if (!is_setting && candidate.level >= Level::library &&
            (is_second || covers(finding, changed_for(finding), candidate.files))) {
            return false;
        }
        recommendation.is_alternative = is_second;
        if (is_setting) {
            settings_.emplace_back(candidate.remedy, candidate.files);
        } else if (candidate.level == Level::code) {
            general_.insert(candidate.remedy->id);
        }
        advice_.recommendations.push_back(std::move(recommendation));
        return true;
    }

    detect::FileList report_fixed_files(const detect::Finding& finding) {
        detect::FileList all;
        std::vector<std::string> reported;
        for (const auto& [files, note] : fixed_) {
            const detect::FileList both = common(files, finding.members);
            if (!both.empty() && std::ranges::count(reported, note.setting) == 0) {
                reported.push_back(note.setting);
                advice_.already_set.push_back(note);
                advice_.already_set.back().finding = finding.id;
            }
            all = joined(all, both);
        }
        return all;
    }

    Recommendation* find(const Recommendation& wanted) {
        const auto found = std::ranges::find_if(advice_.recommendations, [&](const auto& entry) {
            return entry.remedy == wanted.remedy && entry.summary == wanted.summary;
        });
        return found == advice_.recommendations.end() ? nullptr : &*found;
    }

    [[nodiscard]] Recommendation general_advice(const detect::Finding& finding, const detect::Card& card) const {
        Recommendation recommendation;
        recommendation.finding = finding.id;
        recommendation.summary = card.change;
        recommendation.change_class = class_lettered(card.change_class).value_or(ChangeClass::same_data);
        recommendation.seconds = finding.seconds;
        recommendation.is_alternative = covers(finding, changed_for(finding, true), finding.members);
        return recommendation;
    }

    detect::JobView& job_;
    const JobSetup& setup_;
    std::vector<const Stack*> stacks_;
    std::vector<std::pair<detect::FileList, AlreadySet>> fixed_;
    std::vector<std::pair<const Remedy*, detect::FileList>> settings_;
    /// The remedies so far that are for any program. A card's advice has the empty id.
    std::set<std::string> general_{""};
    Advice advice_;
};

} // namespace

const std::vector<Stack>& Advisor::stacks(bool with_code_edits) const {
    const std::lock_guard lock(loading_);
    std::vector<Stack>& stacks = stacks_[with_code_edits ? 1 : 0];
    if (stacks.empty()) {
        stacks = load_stacks(knowledge_, with_code_edits);
        stacks.insert(stacks.begin(), site_.own);
    }
    return stacks;
}

detect::DesignMarker Advisor::design_marker(detect::JobView& job, const JobFolder& folder) const {
    return [&, this](std::vector<detect::Finding>& findings) {
        const JobSetup setup(job.profile().job, folder, site_);
        RemedySelection(job, setup, stacks(), true).mark_by_design(findings);
    };
}

Advice Advisor::advise(detect::JobView& job, detect::Diagnosis& diagnosis, const std::vector<detect::Card>& cards,
                       const JobFolder& folder) const {
    const std::vector<detect::Finding>& findings = diagnosis.findings;
    if (findings.empty() || !findings[0].worth_changing) {
        return {};
    }
    const JobSetup setup(job.profile().job, folder, site_);
    if (setup.launch && !setup.rival_script.empty()) {
        diagnosis.warnings.push_back(fmt::format("{} and {} could both have started this job, and the first was taken; "
                                                 "name the right one with --job-files",
                                                 setup.launch->script->path, setup.rival_script));
    }
    const auto has_sites = [](const detect::Finding& finding) { return !finding.call_sites.empty(); };
    RemedySelection choice(job, setup, stacks(!folder.files.empty() && std::ranges::any_of(findings, has_sites)));
    std::vector<std::pair<const detect::Finding*, std::vector<Candidate>>> options;
    for (const detect::Finding& finding : findings) {
        if (finding.worth_changing) {
            options.emplace_back(&finding, choice.candidates_for(finding, diagnosis.warnings));
            choice.note_fixed_files(options.back().second);
        }
    }
    // Where findings share files, the one whose setting is closest to the application gets the change, whichever costs
    // more.
    const auto closeness = [](const auto& option) {
        return option.second.empty() ? Level::code : option.second[0].level;
    };
    std::ranges::stable_sort(options, {}, closeness);
    for (auto& [finding, candidates] : options) {
        choice.choose(*finding, std::move(candidates), detect::find_card(cards, finding->id));
    }
    std::ranges::copy(setup.sources().obstacles(), std::back_inserter(diagnosis.warnings));
    return choice.finish(diagnosis);
}

} // namespace iosage::advise

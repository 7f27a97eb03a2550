#include "workflow/scoring/snapshot_evaluation.h"

#include <fmt/format.h>

#include <set>

#include "base/input_file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "diagnose/diagnoser.h"
#include "workflow/llm/llm_judgement.h"

namespace iosage::workflow {
namespace {

using AnswerSource = StrategyScores::Source;

struct Case {
    std::string id;
    Annotation truth;
    /// Both are completed. The rules and the model get the one that is shown.
    Snapshot whole;
    Snapshot shown;
};

/// One for each case, where there is one.
using AnswerSheet = std::vector<std::optional<Answer>>;

std::vector<Case> choose_cases(const std::vector<StoredSnapshot>& all, const Rules& rules,
                               const SnapshotEvaluationRequest& request, SnapshotEvaluation& result) {
    const std::vector<MetricName> optional = optional_metrics(all);
    std::vector<Case> cases;
    std::size_t position = 0;
    std::size_t unlabelled = 0;
    for (const StoredSnapshot& stored : all) {
        const std::uint64_t number = number_of(stored.id, ++position);
        unlabelled += stored.annotation ? 0U : 1U;
        if (!stored.annotation ||
            !std::ranges::all_of(request.subsets, [&](const Subset& subset) { return subset.holds(number); })) {
            continue;
        }
        Case one{stored.id, *stored.annotation, stored.snapshot, stored.snapshot};
        if (request.without_optional) {
            std::ranges::for_each(optional, [&](MetricName name) { one.shown.remove(name); });
        }
        one.whole.complete();
        one.shown.complete();
        const bool doubtful = rules.contradicts(one.whole, one.truth.bottleneck);
        if (doubtful) {
            result.doubtful.push_back(one.id);
        }
        if (!doubtful || !request.skip_doubtful) {
            cases.push_back(std::move(one));
        }
    }
    if (unlabelled == all.size()) {
        throw Error(ErrorKind::invalid, join(request.paths, ", "), "no snapshot with a label was found",
                    R"(give each an "annotation": {"bottleneck": CLASS}; iosage workflow judges those without)");
    }
    if (cases.empty()) {
        throw usage_error(fmt::format("of {}, none is left to score", format_count(all.size(), "snapshot")),
                          "widen --only, which goes by the number in a snapshot's id, or leave out --skip-doubtful");
    }
    if (unlabelled > 0) {
        result.notes.push_back(fmt::format("left out for want of a label: {}", format_count(unlabelled, "snapshot")));
    }
    return cases;
}

std::set<std::string> distinct_ids(const std::vector<StoredSnapshot>& all, const SnapshotEvaluationRequest& request) {
    std::set<std::string> ids;
    for (const StoredSnapshot& stored : all) {
        if (!ids.insert(stored.id).second && (!request.save_answers.empty() || !request.answer_files.empty())) {
            throw Error(ErrorKind::invalid, join(request.paths, ", "),
                        fmt::format("two snapshots have the id \"{}\"", stored.id),
                        "give each its own: answers are matched by id");
        }
    }
    return ids;
}

/// In the order in which the strategies first appear.
std::vector<std::pair<std::string, AnswerSheet>> recorded_sheets(const SnapshotEvaluationRequest& request,
                                                                 const std::set<std::string>& ids,
                                                                 const std::vector<Case>& cases,
                                                                 std::vector<std::string>& notes) {
    std::vector<std::string> strategies;
    std::map<std::pair<std::string, std::string>, Answer> by_strategy_and_id;
    for (const std::string& file : request.answer_files) {
        const std::vector<Answer> answers = read_answers(read_file(file), file);
        std::vector<const Answer*> strays;
        for (const Answer& answer : answers) {
            const auto [entry, is_new] = by_strategy_and_id.try_emplace({answer.strategy, answer.id}, answer);
            if (!is_new) {
                throw Error(ErrorKind::invalid, answer.place,
                            fmt::format("{} has answered \"{}\" already, at {}", answer.strategy, answer.id,
                                        entry->second.place),
                            "remove one of the two, or give each run its own \"strategy\"");
            }
            if (!ids.contains(answer.id)) {
                strays.push_back(&answer);
            } else if (std::ranges::find(strategies, answer.strategy) == strategies.end()) {
                strategies.push_back(answer.strategy);
            }
        }
        if (strays.size() == answers.size()) {
            throw Error(ErrorKind::invalid, file,
                        fmt::format(R"(no answer has a snapshot's id: the first has "{}", and a snapshot "{}")",
                                    strays[0]->id, cases[0].id),
                        "name the snapshots that these answers were given for");
        }
        if (!strays.empty()) {
            notes.push_back(fmt::format("left out for an id that no snapshot has: {}, the first \"{}\" at {}",
                                        format_count(strays.size(), "answer"), strays[0]->id, strays[0]->place));
        }
    }
    std::vector<std::pair<std::string, AnswerSheet>> sheets;
    for (const std::string& strategy : strategies) {
        AnswerSheet& sheet = sheets.emplace_back(strategy, AnswerSheet()).second;
        for (const Case& one : cases) {
            const auto found = by_strategy_and_id.find({strategy, one.id});
            sheet.push_back(found == by_strategy_and_id.end() ? std::nullopt : std::optional(found->second));
        }
    }
    return sheets;
}

/// The rules' classes, then any other that is a label.
std::vector<std::string> class_names(const Rules& rules, const std::vector<Case>& cases,
                                     std::vector<std::string>& notes) {
    std::vector<std::string> names;
    std::ranges::transform(rules.classes(), std::back_inserter(names), &BottleneckClass::name);
    for (const Case& one : cases) {
        const std::string& label = one.truth.bottleneck;
        if (std::ranges::find(names, label) == names.end()) {
            names.push_back(label);
            if (label != undetermined) {
                notes.push_back(fmt::format("the label \"{}\" of {} is none of the rules' classes", label, one.id));
            }
        }
    }
    return names;
}

std::string most_frequent_label(const std::vector<Case>& cases) {
    std::map<std::string, std::size_t> counts;
    for (const Case& one : cases) {
        ++counts[one.truth.bottleneck];
    }
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

Answer answer_of(const Judgement& judgement) {
    return {.predicted = judgement.bottleneck,
            .confidence = std::string(confidence_names[static_cast<std::size_t>(judgement.confidence)]),
            .key_signals = judgement.key_signals,
            .explanation = judgement.explanation};
}

/// A reply that was cut off or refused is the model's doing, and so a wrong answer. A failed connection is not.
std::optional<Answer> answer_of(const LlmJudgement& reply) {
    if (reply.brought_no_reply() && !reply.tokens.output) {
        return std::nullopt;
    }
    Answer answer = answer_of(reply.judgement);
    answer.predicted = reply.stated_class;
    answer.key_signals = reply.stated_signals;
    if (answer.predicted.empty()) {
        answer.confidence.clear();
    }
    if (reply.tokens.input && reply.tokens.output) {
        answer.total_tokens = static_cast<double>(*reply.tokens.input + *reply.tokens.output);
    }
    return answer;
}

AnswerSheet ask_llm(const std::function<LlmJudgement(const Snapshot&)>& ask, std::string_view strategy,
                    const std::vector<Case>& cases, unsigned threads, SnapshotEvaluation& result,
                    const std::function<void()>& on_call) {
    AnswerSheet sheet;
    bool has_warned = false;
    const auto take = [&](const LlmJudgement& reply) {
        sheet.push_back(answer_of(reply));
        result.model =
            reply.outcome == LlmJudgement::Outcome::answered || result.model.empty() ? reply.model : result.model;
        const std::string trouble = reply.cause.empty() ? join(reply.notes, "; ") : reply.cause;
        if (!trouble.empty() && !std::exchange(has_warned, true)) {
            result.notes.push_back(
                fmt::format("the first trouble of {}, at {}: {}", strategy, cases[sheet.size() - 1].id, trouble));
        }
        on_call();
    };
    // One call goes first, so that a wrong key or address does not fail hundreds of times.
    const LlmJudgement first = ask(cases[0].shown);
    if (!answer_of(first)) {
        throw Error(ErrorKind::io, "", first.cause, first.help);
    }
    take(first);
    run_in_order(cases.size() - 1, threads, [&](std::size_t index) -> Completion {
        return [&take, reply = ask(cases[index + 1].shown)] { take(reply); };
    });
    return sheet;
}

void add_scores(std::string_view name, AnswerSource source, AnswerSheet sheet, const std::vector<Case>& cases,
                const std::vector<std::string>& classes, const Rules& rules, SnapshotEvaluation& result) {
    std::vector<Attempt> attempts;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        const Case& one = cases[index];
        if (std::optional<Answer>& answer = sheet[index]) {
            answer->strategy = name;
            answer->id = one.id;
            attempts.push_back({&*answer, source == AnswerSource::recorded ? &one.whole : &one.shown, &one.truth});
            if (source == AnswerSource::rules || source == AnswerSource::llm) {
                result.answers.push_back(*answer);
            }
        }
    }
    const std::size_t unanswered = cases.size() - attempts.size();
    result.strategies.push_back({std::string(name), source, score_answers(attempts, classes, rules),
                                 source == AnswerSource::llm ? unanswered : 0});
    if (unanswered > 0) {
        result.notes.push_back(fmt::format("{} has no answer for {}, and is scored on the rest", name,
                                           format_count(unanswered, "snapshot")));
    }
}

} // namespace

SnapshotEvaluation evaluate_snapshots(const SnapshotEvaluationRequest& request, const Settings& settings,
                                      const std::function<void(std::size_t, std::size_t)>& on_progress) {
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    const Rules rules(knowledge);
    SnapshotEvaluation result;
    const std::vector<StoredSnapshot> all = load_snapshots(request.paths, result.notes);
    const std::vector<Case> cases = choose_cases(all, rules, request, result);
    const std::vector<std::string> classes = class_names(rules, cases, result.notes);
    // A fault in these files should show before any call is paid for.
    const auto recorded = recorded_sheets(request, distinct_ids(all, request), cases, result.notes);
    result.read = all.size();
    result.snapshots = cases.size();
    result.skips_doubtful = request.skip_doubtful;
    result.without_optional = request.without_optional;
    result.most_frequent_class = most_frequent_label(cases);

    AnswerSheet by_rules;
    for (const Case& one : cases) {
        by_rules.emplace_back(answer_of(rules.judge(one.shown)));
    }
    add_scores("rules", AnswerSource::rules, by_rules, cases, classes, rules, result);
    add_scores("most_frequent", AnswerSource::baseline,
               AnswerSheet(cases.size(), Answer{.predicted = result.most_frequent_class}), cases, classes, rules,
               result);
    if (request.llm) {
        const llm::LlmClient client(*request.llm, knowledge, advise::load_site(settings).llm_urls);
        const std::vector strategies = request.strategies.empty() ? std::vector{default_strategy} : request.strategies;
        std::size_t calls = 0;
        for (const Strategy strategy : strategies) {
            const std::string_view name = strategy_names[static_cast<std::size_t>(strategy)];
            const StagePrompt prompt(strategy, knowledge, rules);
            const auto ask = [&](const Snapshot& stage) { return ask_for_judgement(client, prompt, stage, rules); };
            const AnswerSheet sheet = ask_llm(ask, name, cases, settings.threads.value_or(0), result,
                                              [&] { on_progress(++calls, cases.size() * strategies.size()); });
            add_scores(name, AnswerSource::llm, sheet, cases, classes, rules, result);
        }
    }
    for (const auto& [name, sheet] : recorded) {
        add_scores(name, AnswerSource::recorded, sheet, cases, classes, rules, result);
    }
    if (request.without_optional && !recorded.empty()) {
        result.notes.emplace_back("recorded answers stay as they were given, perhaps with the optional figures");
    }
    return result;
}

} // namespace iosage::workflow

#include "workflow/scoring/answer_scores.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "workflow/grounding.h"

namespace iosage::workflow {
namespace {

bool is_correct(const Attempt& attempt) {
    return attempt.answer->predicted == attempt.truth->bottleneck;
}

bool names_a_class(const Answer& answer) {
    return !answer.predicted.empty() && answer.predicted != undetermined;
}

void score_classes(const std::vector<Attempt>& attempts, const std::vector<std::string>& classes,
                   AnswerScores& scores) {
    for (const std::string& name : classes) {
        if (std::ranges::any_of(attempts, [&](const Attempt& attempt) {
                return attempt.truth->bottleneck == name ||
                       (attempt.answer->predicted == name && names_a_class(*attempt.answer));
            })) {
            scores.classes.push_back({name});
        }
    }
    for (ClassScore& one : scores.classes) {
        one.answered_as.resize(scores.classes.size() + 1);
        for (const Attempt& attempt : attempts) {
            const bool is_labelled_so = attempt.truth->bottleneck == one.name;
            one.confusion.count(is_labelled_so, attempt.answer->predicted == one.name);
            const auto column = std::ranges::find(scores.classes, attempt.answer->predicted, &ClassScore::name);
            one.answered_as[static_cast<std::size_t>(column - scores.classes.begin())] += is_labelled_so ? 1 : 0;
        }
        scores.macro_f1 =
            scores.macro_f1.value_or(0) + one.confusion.f1().value_or(0) / static_cast<double>(scores.classes.size());
    }
}

void score_stated_words(const std::vector<Attempt>& attempts, AnswerScores& scores) {
    std::vector<ConfidenceLevel> levels{{"high"}, {"medium"}, {"low"}};
    for (const Attempt& attempt : attempts) {
        const std::string& word = attempt.answer->confidence;
        if (!word.empty() && names_a_class(*attempt.answer)) {
            const auto level = std::ranges::find(levels, word, &ConfidenceLevel::name);
            (level == levels.end() ? levels.emplace_back(ConfidenceLevel{word}) : *level)
                .correct.count(is_correct(attempt));
        }
    }
    std::erase_if(levels, [](const ConfidenceLevel& level) { return level.correct.whole == 0; });
    scores.calibration = std::move(levels);
}

void score_probabilities(const std::vector<Attempt>& attempts, AnswerScores& scores) {
    constexpr std::size_t bins = 10;
    std::array<Share, bins> correct{};
    std::array<double, bins> expected{};
    double count = 0;
    double squares = 0;
    for (const Attempt& attempt : attempts) {
        if (const std::optional<double> probability = attempt.answer->probability;
            probability && names_a_class(*attempt.answer)) {
            const std::size_t bin = std::min(static_cast<std::size_t>(*probability * bins), bins - 1);
            correct[bin].count(is_correct(attempt));
            expected[bin] += *probability;
            squares += std::pow(*probability - (is_correct(attempt) ? 1 : 0), 2);
            ++count;
        }
    }
    for (std::size_t bin = bins; bin-- > 0;) {
        if (correct[bin].whole > 0) {
            const double lowest = static_cast<double>(bin) / bins;
            scores.calibration.push_back({fmt::format("{:.1f}-{:.1f}", lowest, lowest + 1.0 / bins), correct[bin]});
            scores.calibration_error = scores.calibration_error.value_or(0) +
                                       std::abs(expected[bin] - static_cast<double>(correct[bin].part)) / count;
            scores.brier_score = squares / count;
        }
    }
}

std::set<std::string> fields_of(const std::vector<std::string>& signals) {
    std::set<std::string> fields;
    std::ranges::transform(signals, std::inserter(fields, fields.end()), field_of);
    return fields;
}

ml::Confusion agreement_of(const Attempt& attempt) {
    const std::set<std::string> labelled = fields_of(attempt.truth->key_signals);
    const std::set<std::string> cited = fields_of(attempt.answer->key_signals);
    std::set<std::string> either = labelled;
    either.insert(cited.begin(), cited.end());
    ml::Confusion agreement;
    for (const std::string& field : either) {
        agreement.count(labelled.contains(field), cited.contains(field));
    }
    return labelled.empty() ? ml::Confusion() : agreement;
}

/// Adds an answer's evidence to the scores, and returns the failure that it would show in a wrong answer.
FailureMode score_evidence(const Attempt& attempt, AnswerScores& scores) {
    const ml::Confusion agreement = agreement_of(attempt);
    scores.agreement += agreement;
    FailureMode mode = agreement.recall() >= 0.5 ? FailureMode::right_evidence : FailureMode::other;
    for (const std::string& signal : attempt.answer->key_signals) {
        using Verdict = CheckedSignal::Verdict;
        const Verdict verdict = check_signal(signal, *attempt.snapshot).verdict;
        scores.grounded_signals.count(verdict == Verdict::holds);
        if (verdict != Verdict::holds) {
            mode =
                std::min(mode, verdict == Verdict::wrong_value ? FailureMode::wrong_value : FailureMode::unknown_field);
        }
    }
    const llm::CheckedFigures numbers = check_numbers(attempt.answer->explanation, *attempt.snapshot);
    scores.grounded_numbers.whole += numbers.quoted;
    scores.grounded_numbers.part += numbers.quoted - numbers.unfounded.size();
    return mode;
}

std::optional<FailureMode> failure_of_class(const Attempt& attempt, const std::vector<std::string>& classes,
                                            const Rules& rules) {
    const std::string& predicted = attempt.answer->predicted;
    const std::string& label = attempt.truth->bottleneck;
    if (!names_a_class(*attempt.answer)) {
        return predicted.empty() ? FailureMode::invalid_reply : FailureMode::left_undetermined;
    }
    if (std::ranges::find(classes, predicted) == classes.end()) {
        return FailureMode::unknown_class;
    }
    if (rules.are_siblings(predicted, label)) {
        return rules.contradicts(*attempt.snapshot, label) ? FailureMode::doubtful_label : FailureMode::sibling_class;
    }
    return std::nullopt;
}

} // namespace

AnswerScores score_answers(const std::vector<Attempt>& attempts, const std::vector<std::string>& classes,
                           const Rules& rules) {
    AnswerScores scores;
    double tokens = 0;
    double with_tokens = 0;
    for (const Attempt& attempt : attempts) {
        const Answer& answer = *attempt.answer;
        scores.correct.count(is_correct(attempt));
        scores.covered.count(answer.predicted != undetermined);
        if (answer.predicted != undetermined) {
            scores.correct_of_covered.count(is_correct(attempt));
        }
        const FailureMode by_evidence = score_evidence(attempt, scores);
        if (!is_correct(attempt)) {
            const FailureMode mode = failure_of_class(attempt, classes, rules).value_or(by_evidence);
            scores.wrong.push_back({answer.id, attempt.truth->bottleneck, answer.predicted, mode});
            ++scores.failure_modes[static_cast<std::size_t>(mode)];
        }
        tokens += answer.total_tokens.value_or(0);
        with_tokens += answer.total_tokens ? 1 : 0;
    }
    scores.mean_tokens = ratio(tokens, with_tokens);
    score_classes(attempts, classes, scores);
    score_stated_words(attempts, scores);
    score_probabilities(attempts, scores);
    return scores;
}

} // namespace iosage::workflow

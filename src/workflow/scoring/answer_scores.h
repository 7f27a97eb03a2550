#pragma once

#include "base/statistics.h"
#include "support/ml/confusion.h"
#include "workflow/rules.h"
#include "workflow/scoring/answers.h"
#include "workflow/snapshot_file.h"

namespace iosage::workflow {

/// Why an answer is wrong. It gets the first that fits.
enum class FailureMode : std::uint8_t {
    invalid_reply,
    unknown_class,
    left_undetermined,
    doubtful_label, ///< It names a sibling of the label, and the metrics contradict the label.
    sibling_class,
    unknown_field,
    wrong_value,
    right_evidence, ///< It cites at least half of the labelled fields.
    other,
};
inline constexpr std::array<std::string_view, 9> failure_mode_names{"invalid_reply",  "unknown_class",  "undetermined",
                                                                    "doubtful_label", "sibling_class",  "unknown_field",
                                                                    "wrong_value",    "right_evidence", "other"};

struct Share {
    std::size_t part = 0;
    std::size_t whole = 0;

    void count(bool is_part) {
        part += is_part ? 1 : 0;
        ++whole;
    }
    [[nodiscard]] std::optional<double> value() const {
        return ratio(static_cast<double>(part), static_cast<double>(whole));
    }
};

struct ClassScore {
    std::string name;
    ml::Confusion confusion{};
    /// Its row of the confusion matrix: a count for each of the classes, and last for answers that name none.
    std::vector<std::size_t> answered_as{};
};

struct ConfidenceLevel {
    /// A word, or a tenth of the probabilities such as "0.8-0.9".
    std::string name;
    Share correct{};
};

struct WrongAnswer {
    std::string id;
    std::string label;
    std::string predicted;
    FailureMode mode = FailureMode::other;
};

struct AnswerScores {
    Share correct;
    /// The answers that are not "undetermined", and the correct ones among those.
    Share covered;
    Share correct_of_covered;
    /// The classes that occur as a label or an answer.
    std::vector<ClassScore> classes;
    std::optional<double> macro_f1;

    /// These three go by the answers that name a class.
    std::vector<ConfidenceLevel> calibration;
    std::optional<double> brier_score;
    std::optional<double> calibration_error;

    std::vector<WrongAnswer> wrong;
    std::array<std::size_t, failure_mode_names.size()> failure_modes{};

    Share grounded_signals;
    Share grounded_numbers;
    /// Of the cited fields with the labelled ones, where there are such.
    ml::Confusion agreement;
    std::optional<double> mean_tokens;
};

/// An answer, the completed snapshot that it was given for, and the truth.
struct Attempt {
    const Answer* answer;
    const Snapshot* snapshot;
    const Annotation* truth;
};

/// `classes` are those that an answer may name, in the order to report them. They must include every label.
AnswerScores score_answers(const std::vector<Attempt>& attempts, const std::vector<std::string>& classes,
                           const Rules& rules);

} // namespace iosage::workflow

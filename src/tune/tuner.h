#pragma once

#include "advise/patch.h"
#include "diagnose/diagnoser.h"
#include "tune/validator.h"

namespace iosage::tune {

/// The last look of the sequential test that forgives three lost pairs.
inline constexpr std::size_t most_confirming_pairs = 16;

struct TuneRequest {
    Variant job;
    advise::JobFolder folder;
    /// The user has named no files, so those that the trace shows are added.
    bool finds_files = false;
    /// Of the confirmation.
    Protocol protocol;
    advise::Consent consent;
    std::size_t most_runs = 125;
    std::optional<double> most_seconds;
    /// Null unless a language model is to be asked as well.
    const advise::LlmAdvisor* llm_advisor = nullptr;
};

/// A recommendation, and what became of it.
struct Attempt {
    enum class Outcome { kept, discarded, not_tried };

    advise::Recommendation change;
    /// Both are those of its finding.
    std::optional<double> ceiling;
    std::optional<detect::Speedup> forecast{};
    Outcome outcome = Outcome::not_tried;
    /// Why it was not tried, or was discarded although it was faster.
    std::string reason{};
    /// The words of --allow that it lacks, if it could be tried with them.
    std::vector<std::string> missing_consent{};
    /// Against the job with the changes kept before it.
    std::optional<Validation> validation{};
};

struct Tuning {
    std::string command;
    /// Of the job as it was given.
    detect::Diagnosis diagnosis;
    std::vector<Attempt> attempts;
    /// The kept changes together against the given job, on fresh pairs. Empty if none was kept.
    std::optional<Validation> confirmation;
    advise::JobFolder given;
    /// Both are as given, and the patch is empty, unless that found the job faster.
    advise::JobFolder tuned;
    std::string patch;
    bool is_out_of_budget = false;
    std::size_t runs = 0;
    double seconds = 0;
    std::vector<std::string> warnings;

    /// Filled in by whoever saves or applies the patch.
    std::string patch_file;
    std::vector<std::string> backups;
};

/// Traces, diagnoses, screens the best change in the copy, keeps or discards it, repeats, and confirms once.
Tuning tune(const TuneRequest& request, const diagnose::Diagnoser& diagnoser, process::FolderCopy& copy,
            JobRunner& runner, Journal& journal, const Listener& listener);

} // namespace iosage::tune

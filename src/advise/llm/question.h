#pragma once

#include "advise/advisor.h"
#include "advise/anonymiser.h"

namespace iosage::advise {

/// What a model is told of the detector's verdict. All but the first exist for comparison.
enum class Gate {
    detected,     ///< The detected patterns, with their cards and remedies.
    none,         ///< Nothing: the model alone decides.
    all_asserted, ///< Every pattern, as if detected.
};

/// An earlier answer, and why it was of no use.
struct FailedAdvice {
    std::string summary;
    std::string reason;
    /// The job's last words. Only the kind of its error is sent.
    std::string output{};
};

struct PromptOptions {
    Gate gate = Gate::detected;
    bool with_file_evidence = true;
    /// Send the source code around the findings' call sites.
    bool with_source = false;
    /// Ask even if nothing is worth changing.
    bool forced = false;
    std::vector<FailedAdvice> failures{};
};

struct SourceExcerpt {
    std::string file;
    int first_line = 0;
    int last_line = 0;
    std::string text{};
};

/// A job that a model is asked about, and all that its answer is checked against.
struct Question {
    detect::JobView& job;
    const detect::Diagnosis& diagnosis;
    const Advice& advice;
    const std::vector<detect::Card>& cards;
    const Advisor& advisor;
    const JobFolder& folder;
    PromptOptions options;
    /// Null if names may be sent.
    Anonymiser* anonymiser = nullptr;
    std::vector<SourceExcerpt> sources{};
};

} // namespace iosage::advise

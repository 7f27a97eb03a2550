#pragma once

#include "advise/facts.h"

namespace iosage::advise {

/// A remedy that fits some of a finding's files.
struct Candidate {
    const Remedy* remedy = nullptr;
    Level level = Level::code;
    detect::FileList files;
    /// One of these two is set.
    std::optional<Recommendation> recommendation;
    std::optional<AlreadySet> already_set;
};

/// The facts about the files of a finding that an occasion concerns. Empty if they are few or its conditions fail.
std::optional<Facts> match(const RuleScope& scope, detect::JobView& job, const JobSetup& setup,
                           const detect::Finding& finding);

/// Empty if the remedy does not apply, or is in force by default.
std::optional<Candidate> consider(const Remedy& remedy, const Stack& stack, detect::JobView& job, const JobSetup& setup,
                                  const detect::Finding& finding);

/// It changes source code or the steps of a script, and is offered only with the lines to change.
bool is_rewrite(const Remedy& remedy);

/// The part of a finding that lies in some of its files: their share of its time, or of its files if it took none.
double weight_of(const detect::JobView& job, const detect::Finding& finding, const detect::FileList& files);

/// Whether the log or the job files show any of the clues.
bool shows_any(const std::vector<Indicator>& indicators, const Stack& stack, const Facts& facts);

/// What the remedy risks in this job; empty if nothing.
std::string hazard_of(const Remedy& remedy, const Stack& stack, const Facts& facts);

} // namespace iosage::advise

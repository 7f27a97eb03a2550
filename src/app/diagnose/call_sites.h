#pragma once

#include "advise/model/question.h"
#include "detect/diagnosis.h"

namespace iosage {

/// Gives each finding that is worth changing the places in the user's code that spend the time in its files.
void find_call_sites(const JobView& job, Diagnosis& diagnosis);

/// The source files of those places, for a language model. What cannot be read is left out.
std::vector<SourceExcerpt> read_excerpts(const Diagnosis& diagnosis);

} // namespace iosage

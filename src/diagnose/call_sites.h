#pragma once

#include "advise/llm/question.h"
#include "detect/diagnosis.h"

namespace iosage::diagnose {

/// Gives each finding that is worth changing the places in the user's code that spend the time in its files.
void find_call_sites(const detect::JobView& job, const detect::Libraries& libraries, detect::Diagnosis& diagnosis);

/// The files of those places, with the sources of the same languages beside them.
advise::JobFolder read_sources(const detect::Diagnosis& diagnosis);

/// The source files of those places, for a language model. What cannot be read is left out.
std::vector<advise::SourceExcerpt> read_excerpts(const detect::Diagnosis& diagnosis);

} // namespace iosage::diagnose

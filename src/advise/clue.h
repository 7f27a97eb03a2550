#pragma once

#include "advise/facts.h"

namespace iosage::advise {

/// Whether the log or the job files show any of the clues.
bool shows_any(const std::vector<Clue>& clues, const Stack& stack, const Facts& facts);

/// What the remedy risks in this job; empty if nothing.
std::string hazard_of(const Remedy& remedy, const Stack& stack, const Facts& facts);

} // namespace iosage::advise

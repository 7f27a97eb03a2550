#pragma once

#include <functional>

#include "advise/llm/question.h"

namespace iosage::advise {

/// Holds a model's edit of a key to what the job's remedies ask before they make it: it gets their hazards, and a
/// doubt if all of them are ruled out. `sets_key` tells the actions that set the key.
void hold_to_conditions(Recommendation& advice, const std::string& key, const Question& question,
                        const std::function<bool(const Action&)>& sets_key);

} // namespace iosage::advise

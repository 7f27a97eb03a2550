#pragma once

#include "advise/llm/prompt.h"

namespace iosage::advise {

/// An edit as a model wrote it.
struct ProposedEdit {
    std::string file;
    std::string key;
    std::string old_text;
    std::string new_text;
};

/// Gives the advice its edits and doubts, and at least the class and hazard that the knowledge has for
/// their keys. Returns why the advice must be dropped, if it must.
std::optional<std::string> check_edits(Recommendation& advice, const std::vector<ProposedEdit>& proposed,
                                       const Question& question, const Prompt& prompt);

} // namespace iosage::advise

#pragma once

#include "advise/llm/prompt.h"
#include "advise/patch.h"

namespace iosage::advise {

struct CheckedAnswer {
    /// In the model's order. Those with doubts are shown, but never patched.
    std::vector<Recommendation> recommendations;
    std::vector<LeftOut> dropped;
};

/// Whether a reply holds the JSON object that was asked for.
bool is_answer(std::string_view reply);

/// Trusts nothing in the reply. Throws if it is no answer.
CheckedAnswer check_answer(std::string_view reply, const Question& question, const Prompt& prompt);

} // namespace iosage::advise

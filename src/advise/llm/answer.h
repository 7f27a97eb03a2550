#pragma once

#include "advise/llm/prompt.h"
#include "advise/patch.h"

namespace iosage::advise {

struct CheckedAnswer {
    /// In the model's order. Those with doubts are shown, but never patched.
    std::vector<Recommendation> recommendations;
    std::vector<LeftOut> dropped;
};

/// Trusts nothing in the reply. Throws if it is no answer.
CheckedAnswer check_answer(const Node& reply, const Question& question, const Prompt& prompt);

} // namespace iosage::advise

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

/// A language model, and what it is told of each job.
struct LlmAdvisor {
    llm::LlmClient client;
    PromptOptions options;
};

/// What came of asking a language model about one job.
struct LlmAdvice : llm::LlmCall, CheckedAnswer {};

LlmAdvice ask_for_advice(const llm::LlmClient& client, const Question& question, const KnowledgeFiles& knowledge);

} // namespace iosage::advise

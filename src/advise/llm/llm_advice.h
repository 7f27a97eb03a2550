#pragma once

#include "advise/llm/answer.h"

namespace iosage::advise {

/// A language model, and what it is told of each job.
struct LlmAdvisor {
    llm::LlmClient client;
    PromptOptions options;
};

/// What came of asking a language model about one job.
struct LlmAdvice : llm::LlmCall, CheckedAnswer {};

LlmAdvice ask_for_advice(const llm::LlmClient& client, const Question& question, const KnowledgeFiles& knowledge);

} // namespace iosage::advise

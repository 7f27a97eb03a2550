#pragma once

#include "advise/llm/question.h"
#include "advise/llm/shown_file.h"
#include "support/llm/chat.h"

namespace iosage::advise {

struct Prompt {
    llm::ChatRequest request;
    /// The part of the request that an answer's figures must come from.
    std::string evidence;
    /// The job files that were sent, whole or in part.
    std::vector<ShownFile> files;
    /// What was removed or did not fit.
    std::vector<std::string> notes;
};

/// Configuration text takes about a token per three bytes; prose takes fewer.
inline constexpr std::size_t bytes_per_token = 3;

bool is_worth_asking(const Question& question);

/// Throws if the budget cannot hold the instructions and the diagnosis.
Prompt build_prompt(const Question& question, const KnowledgeFiles& knowledge);

} // namespace iosage::advise

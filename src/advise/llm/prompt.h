#pragma once

#include "advise/llm/question.h"
#include "advise/llm/shown_file.h"
#include "support/llm/client.h"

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

bool is_worth_asking(const Question& question);

/// The part of a prompt that comes from the log and the knowledge. It ends in an empty line.
std::string briefing(const Question& question, const JobSetup& setup, const IoWords& words);

/// Throws if the budget, in tokens, cannot hold the instructions and the diagnosis.
Prompt build_prompt(const Question& question, const KnowledgeFiles& knowledge, std::size_t budget);

} // namespace iosage::advise

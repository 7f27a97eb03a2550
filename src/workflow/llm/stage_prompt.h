#pragma once

#include "workflow/llm/opinion.h"
#include "workflow/rules.h"

namespace iosage::workflow {

/// The question that one strategy puts to a model.
class StagePrompt {
public:
    StagePrompt(Strategy strategy, const KnowledgeFiles& knowledge, const Rules& rules);

    /// Only the user's part differs between stages, so a server can cache the rest.
    [[nodiscard]] llm::ChatRequest about(const Snapshot& snapshot) const;

private:
    std::string instructions_;
    std::string schema_;
};

} // namespace iosage::workflow

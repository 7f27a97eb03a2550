#pragma once

#include "advise/llm/consultant.h"
#include "workflow/llm/opinion.h"
#include "workflow/llm/stage_prompt.h"

namespace iosage::workflow {

/// Asks a language model what holds stages back, and checks its answers. It may be called from many threads.
class StageConsultant {
public:
    /// A model that cannot be used is no error here: each consultation then fails with that cause.
    /// Throws if a replaced prompt file is faulty.
    StageConsultant(const advise::ModelRequest& request, Strategy strategy, const KnowledgeFiles& knowledge,
                    const advise::Site& site, const Rules& rules);

    /// The snapshot should be completed.
    [[nodiscard]] ModelOpinion consult(const Snapshot& snapshot) const;

private:
    [[nodiscard]] ModelOpinion ask(const Snapshot& snapshot) const;

    advise::ModelRequest request_;
    Rules rules_;
    StagePrompt prompt_;
    std::optional<llm::ChatClient> client_;
    std::optional<Error> obstacle_;
};

} // namespace iosage::workflow

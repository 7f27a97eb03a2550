#pragma once

#include "app/diagnose/consultant.h"
#include "workflow/model/opinion.h"
#include "workflow/model/stage_prompt.h"

namespace iosage {

/// Asks a language model what holds stages back, and checks its answers. It may be called from many threads.
class StageConsultant {
public:
    /// A model that cannot be used is no error here: each consultation then fails with that cause.
    /// Throws if a replaced prompt file is faulty.
    StageConsultant(const ModelRequest& request, workflow::Strategy strategy, const KnowledgeFiles& knowledge,
                    const Site& site, const workflow::Rules& rules);

    /// The snapshot should be completed.
    [[nodiscard]] workflow::ModelOpinion consult(const workflow::Snapshot& snapshot) const;

private:
    [[nodiscard]] workflow::ModelOpinion ask(const workflow::Snapshot& snapshot) const;

    ModelRequest request_;
    workflow::Rules rules_;
    workflow::StagePrompt prompt_;
    std::optional<llm::ChatClient> client_;
    std::optional<Error> obstacle_;
};

} // namespace iosage

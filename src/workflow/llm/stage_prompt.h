#pragma once

#include "support/llm/client.h"
#include "workflow/rules.h"

namespace iosage::workflow {

/// What a prompt holds beside the snapshot.
enum class Strategy : std::uint8_t {
    classify_only,    ///< The classes' names.
    zero_shot,        ///< Their definitions.
    few_shot,         ///< Definitions and solved examples.
    chain_of_thought, ///< Definitions and a checklist to reason through.
};
inline constexpr std::array<std::string_view, 4> strategy_names{"classify_only", "zero_shot", "few_shot",
                                                                "chain_of_thought"};
inline constexpr Strategy default_strategy = Strategy::zero_shot;

/// Hyphens may stand for the underscores. Throws a usage Error for any other name.
Strategy strategy_named(std::string_view name);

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

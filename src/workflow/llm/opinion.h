#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "support/llm/chat.h"
#include "workflow/judgement.h"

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

constexpr std::string_view name_of(Strategy strategy) {
    return strategy_names[static_cast<std::size_t>(strategy)];
}

/// Hyphens may stand for the underscores.
inline std::optional<Strategy> strategy_named(std::string_view name) {
    std::string spelled(name);
    std::ranges::replace(spelled, '-', '_');
    const auto* found = std::ranges::find(strategy_names, spelled);
    return found == strategy_names.end() ? std::nullopt
                                         : std::optional(static_cast<Strategy>(found - strategy_names.begin()));
}

/// What came of asking a language model about one stage. The model's words are not yet safe for a terminal.
struct ModelOpinion {
    /// `invalid`: it replied, but not with an answer, or with a class that does not exist.
    enum class Outcome : std::uint8_t { answered, invalid, failed, only_shown };

    Outcome outcome = Outcome::failed;
    std::string model;
    /// If answered. Of the cited signals it has only those that the snapshot bears out.
    Judgement judgement;
    /// Each cited field that does not exist, wrong value, or number that matches no figure, in words.
    std::vector<std::string> unfounded;
    /// If invalid or failed.
    std::string cause;
    std::string help;
    llm::TokenUse tokens;
    bool from_cache = false;
    /// The client's, such as that the server cut the prompt.
    std::vector<std::string> warnings;
    /// If only shown.
    llm::ChatRequest prompt;

    /// The class and the signals as the model gave them, for scoring.
    std::string stated_class;
    std::vector<std::string> stated_signals;
};

} // namespace iosage::workflow

#pragma once

#include "workflow/llm/stage_prompt.h"

namespace iosage::workflow {

/// A model's words about a stage. They are not yet safe for a terminal.
struct StageAnswer {
    /// Of the cited signals it has only those that the snapshot bears out.
    Judgement judgement;
    /// Each cited field that does not exist, wrong value, or number that matches no metric, in words.
    std::vector<std::string> unfounded;
    /// The class and the signals as the model gave them, for scoring.
    std::string stated_class;
    std::vector<std::string> stated_signals;
};

/// What came of asking a language model about one stage.
struct LlmJudgement : llm::LlmCall, StageAnswer {};

/// Checks what a reply cites. Throws if it is no answer, and leaves in `answer` what it has read by then.
void read_stage_answer(const Node& reply, const Snapshot& snapshot, const Rules& rules, StageAnswer& answer);

/// The snapshot should be completed.
LlmJudgement ask_for_judgement(const llm::LlmClient& client, const StagePrompt& prompt, const Snapshot& snapshot,
                               const Rules& rules);

} // namespace iosage::workflow

#include "workflow/llm/llm_judgement.h"

#include <fmt/format.h>

#include "base/text.h"
#include "support/llm/response.h"
#include "workflow/grounding.h"

namespace iosage::workflow {

void read_stage_answer(const Node& reply, const Snapshot& snapshot, const Rules& rules, StageAnswer& answer) {
    answer = {.stated_signals = signals_in(reply.find("key_signals"))};
    Judgement& judgement = answer.judgement;
    judgement.explanation = trim(reply.text_or("explanation", ""));
    const std::string confidence = as_identifier(llm::text_of(llm::member(reply, "confidence")));
    if (const auto* found = std::ranges::find(confidence_names, confidence); found != confidence_names.end()) {
        judgement.confidence = static_cast<Confidence>(found - confidence_names.begin());
    } else {
        judgement.doubts.emplace_back("the model did not say how sure it is");
    }
    answer.stated_class = as_identifier(reply.at("bottleneck").text());
    if (answer.stated_class != undetermined && rules.find(answer.stated_class) == nullptr) {
        throw Error(ErrorKind::invalid, "", fmt::format("\"{:.60}\" is none of the classes", answer.stated_class), "");
    }
    judgement.bottleneck = answer.stated_class;
    for (const std::string& signal : answer.stated_signals) {
        const CheckedSignal checked = check_signal(signal, snapshot);
        (checked.verdict == CheckedSignal::Verdict::holds ? judgement.key_signals : answer.unfounded)
            .push_back(checked.words);
    }
    for (const std::string& number : check_numbers(judgement.explanation, snapshot).unfounded) {
        answer.unfounded.push_back(fmt::format("the explanation's {} matches no figure", number));
    }
}

LlmJudgement ask_for_judgement(const llm::LlmClient& client, const StagePrompt& prompt, const Snapshot& snapshot,
                               const Rules& rules) {
    StageAnswer answer;
    llm::LlmCall call = client.ask(prompt.about(snapshot),
                                   [&](const Node& reply) { read_stage_answer(reply, snapshot, rules, answer); });
    return {std::move(call), std::move(answer)};
}

} // namespace iosage::workflow

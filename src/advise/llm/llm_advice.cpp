#include "advise/llm/llm_advice.h"

namespace iosage::advise {

LlmAdvice ask_for_advice(const llm::LlmClient& client, const Question& question, const KnowledgeFiles& knowledge) {
    llm::LlmCall call = client.new_call();
    CheckedAnswer answer;
    try {
        if (is_worth_asking(question)) {
            const Prompt prompt = build_prompt(question, knowledge, client.budget());
            call =
                client.ask(prompt.request, [&](const Node& reply) { answer = check_answer(reply, question, prompt); });
            call.notes.insert(call.notes.begin(), prompt.notes.begin(), prompt.notes.end());
        }
    } catch (const Error& error) {
        call.fail(error);
    }
    return {std::move(call), std::move(answer)};
}

} // namespace iosage::advise

#include "workflow/llm/reply.h"

#include <fmt/format.h>

#include "base/document.h"
#include "base/text.h"
#include "support/llm/reply_json.h"
#include "workflow/grounding.h"

namespace iosage::workflow {
namespace {

void read_confidence(const Node* stated, Judgement& judgement) {
    const bool is_word = stated != nullptr && stated->type() == Node::Type::text;
    const auto* found = std::ranges::find(confidence_names, is_word ? as_identifier(stated->text()) : "");
    if (found == confidence_names.end()) {
        judgement.doubts.emplace_back("the model did not say how sure it is");
    } else {
        judgement.confidence = static_cast<Confidence>(found - confidence_names.begin());
    }
}

void check_figures(const Snapshot& snapshot, ModelOpinion& opinion) {
    for (const std::string& signal : opinion.stated_signals) {
        const CheckedSignal checked = check_signal(signal, snapshot);
        if (checked.verdict == CheckedSignal::Verdict::holds) {
            opinion.judgement.key_signals.push_back(checked.words);
        } else {
            opinion.unfounded.push_back(checked.words);
        }
    }
    for (const std::string& number : check_numbers(opinion.judgement.explanation, snapshot).unfounded) {
        opinion.unfounded.push_back(fmt::format("the explanation's {} matches no figure", number));
    }
}

} // namespace

ModelOpinion check_reply(std::string_view text, const Snapshot& snapshot, const Rules& rules) {
    ModelOpinion opinion;
    opinion.outcome = ModelOpinion::Outcome::invalid;
    opinion.help = "try again, or choose a more capable model with --llm-model";
    const std::optional<std::string> json = llm::json_in_reply(text);
    if (!json) {
        opinion.cause = "the reply holds no JSON object";
        return opinion;
    }
    try {
        const Node root = parse_json(*json, "the reply");
        opinion.stated_signals = signals_in(root.find("key_signals"));
        opinion.judgement.explanation = trim(root.text_or("explanation", ""));
        read_confidence(root.find("confidence"), opinion.judgement);
        opinion.stated_class = as_identifier(root.at("bottleneck").text());
    } catch (const Error& error) {
        opinion.cause = "the reply is not an answer: " + error.cause();
        return opinion;
    }
    if (opinion.stated_class != undetermined && rules.find(opinion.stated_class) == nullptr) {
        opinion.cause = fmt::format("the reply names \"{:.60}\", which is none of the classes", opinion.stated_class);
        return opinion;
    }
    opinion.outcome = ModelOpinion::Outcome::answered;
    opinion.help.clear();
    opinion.judgement.bottleneck = opinion.stated_class;
    check_figures(snapshot, opinion);
    return opinion;
}

} // namespace iosage::workflow

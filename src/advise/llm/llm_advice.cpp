#include "advise/llm/llm_advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/llm/edit_check.h"
#include "base/secrets.h"
#include "base/text.h"
#include "support/llm/figures.h"
#include "support/llm/response.h"

namespace iosage::advise {
namespace {

constexpr std::size_t most_recommendations = 10;
constexpr std::size_t most_edits = 10;
constexpr std::size_t longest_sentence = 600;

std::string text_at(const Node& item, std::string_view key) {
    return llm::text_of(llm::member(item, key));
}

std::string sentence_at(const Node& item, std::string_view key) {
    const std::string whole = remove_secrets(text_at(item, key)).text;
    std::string text;
    for (const std::string_view word : split_words(whole)) {
        if (text.size() + word.size() > longest_sentence) {
            return text + "...";
        }
        text.append(text.empty() ? "" : " ").append(word);
    }
    return text;
}

/// Ties the advice to a finding, or says why it has none.
std::optional<std::string> attach(Recommendation& advice, const std::string& pattern, const Question& question) {
    const std::vector<detect::Finding>& findings = question.diagnosis.findings;
    auto finding = std::ranges::find_if(
        findings, [&](const detect::Finding& one) { return one.worth_changing && one.id == pattern; });
    if (finding == findings.end()) {
        finding = std::ranges::find_if(
            findings, [&](const detect::Finding& one) { return one.worth_changing && one.pattern == pattern; });
    }
    if (finding != findings.end()) {
        advice.finding = finding->id;
        advice.seconds = finding->seconds;
        return std::nullopt;
    }
    if (detect::find_card(question.cards, pattern) == nullptr) {
        return fmt::format("\"{}\" is not a pattern", pattern);
    }
    std::string cause = fmt::format("{} was not detected, or is not worth changing", pattern);
    if (question.options.gate == Gate::detected && !question.options.forced) {
        return cause;
    }
    advice.finding = pattern;
    advice.doubts.push_back(cause);
    return std::nullopt;
}

std::optional<std::string> check_item(Recommendation& advice, const Node& item, const Question& question,
                                      const Prompt& prompt) {
    if (advice.summary.empty()) {
        return "it does not say what to change";
    }
    if (auto cause = attach(advice, sentence_at(item, "pattern"), question)) {
        return cause;
    }
    // An unknown class is taken for the gravest.
    advice.change_class = class_lettered(trim(text_at(item, "class"))).value_or(ChangeClass::less_data);
    advice.hazard = sentence_at(item, "hazard");
    if (is_among(lower_case(advice.hazard), "none none. n/a null")) {
        advice.hazard.clear();
    }
    advice.effect = sentence_at(item, "reason");

    std::vector<ProposedEdit> proposed;
    for (const Node& edit : llm::items_of(llm::member(item, "edits"))) {
        proposed.push_back(
            {text_at(edit, "file"), sentence_at(edit, "key"), text_at(edit, "old_text"), text_at(edit, "new_text")});
    }
    if (proposed.size() > most_edits) {
        return fmt::format("it has more than {} edits", most_edits);
    }
    if (auto cause = check_edits(advice, proposed, question, prompt)) {
        return cause;
    }
    advice.has_same_results = advice.is_rewrite || advice.change_class == ChangeClass::same_data;
    std::string sources = prompt.evidence;
    for (const ProposedEdit& edit : proposed) {
        sources += fmt::format("\n{}\n{}", edit.old_text, edit.new_text);
    }
    // "Rank 0" and "one of 2 ways" need no source.
    const auto is_trivial = [](const llm::Quantity& claim) {
        return claim.kind == llm::Quantity::Kind::count && claim.value() <= 2;
    };
    const llm::CheckedFigures figures =
        llm::check_figures(advice.summary + ' ' + advice.effect, llm::quantities_in(sources), is_trivial);
    if (!figures.unfounded.empty()) {
        advice.doubts.push_back(fmt::format("the log does not bear out {}", join(figures.unfounded, ", ")));
    }
    return std::nullopt;
}

} // namespace

CheckedAnswer check_answer(const Node& reply, const Question& question, const Prompt& prompt) {
    CheckedAnswer answer;
    const std::vector<Node>& items = reply.at("recommendations").items();
    for (const Node& item : std::span(items).first(std::min(items.size(), most_recommendations))) {
        Recommendation advice;
        advice.source = AdviceSource::model;
        advice.summary = sentence_at(item, "summary");
        if (const auto cause = check_item(advice, item, question, prompt)) {
            answer.dropped.push_back({advice.summary, *cause});
        } else {
            answer.recommendations.push_back(std::move(advice));
        }
    }
    if (items.size() > most_recommendations) {
        answer.dropped.push_back({fmt::format("{} further recommendations", items.size() - most_recommendations),
                                  fmt::format("only the first {} are read", most_recommendations)});
    }
    return answer;
}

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

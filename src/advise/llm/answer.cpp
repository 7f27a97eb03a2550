#include "advise/llm/answer.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/llm/edit_check.h"
#include "advise/llm/figures.h"
#include "base/secrets.h"
#include "base/text.h"
#include "support/llm/reply_json.h"

namespace iosage::advise {
namespace {

constexpr std::size_t most_recommendations = 10;
constexpr std::size_t most_edits = 10;
constexpr std::size_t longest_sentence = 600;

std::optional<Node> parse_answer(std::string_view reply) {
    const auto json = llm::json_in_reply(reply);
    if (!json) {
        return std::nullopt;
    }
    Node root = parse_json(*json, "the model's reply");
    const Node* list = root.find("recommendations");
    return list != nullptr && list->type() == Node::Type::list ? std::optional(std::move(root)) : std::nullopt;
}

/// Empty for anything but text: a model may leave a field out or make it null.
std::string text_at(const Node& item, std::string_view key) {
    const Node* value = item.type() == Node::Type::table ? item.find(key) : nullptr;
    return value != nullptr && value->type() == Node::Type::text ? value->text() : "";
}

std::string sentence_at(const Node& item, std::string_view key) {
    const std::string whole = remove_secrets(text_at(item, key)).text;
    const std::vector<std::string_view> words = split_words(whole);
    std::string text;
    for (const std::string_view word : words) {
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
    auto finding = std::find_if(findings.begin(), findings.end(),
                                [&](const detect::Finding& one) { return one.worth_changing && one.id == pattern; });
    if (finding == findings.end()) {
        finding = std::find_if(findings.begin(), findings.end(), [&](const detect::Finding& one) {
            return one.worth_changing && one.pattern == pattern;
        });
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
    if (question.style.gate == Gate::detected && !question.style.forced) {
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
    if (const std::string word = lower_case(advice.hazard);
        word == "none" || word == "none." || word == "n/a" || word == "null") {
        advice.hazard.clear();
    }
    advice.effect = sentence_at(item, "reason");

    std::vector<ProposedEdit> proposed;
    if (const Node* edits = item.find("edits"); edits != nullptr && edits->type() == Node::Type::list) {
        for (const Node& edit : edits->items()) {
            proposed.push_back({text_at(edit, "file"), sentence_at(edit, "key"), text_at(edit, "old_text"),
                                text_at(edit, "new_text")});
        }
    }
    if (proposed.size() > most_edits) {
        return fmt::format("it has more than {} edits", most_edits);
    }
    if (auto cause = check_edits(advice, proposed, question, prompt)) {
        return cause;
    }
    std::string sources = prompt.evidence;
    for (const ProposedEdit& edit : proposed) {
        sources += fmt::format("\n{}\n{}", edit.old_text, edit.new_text);
    }
    if (const auto figures = unfounded_figures(advice.summary + ' ' + advice.effect, sources); !figures.empty()) {
        advice.doubts.push_back(fmt::format("the log does not bear out {}", join(figures, ", ")));
    }
    return std::nullopt;
}

} // namespace

bool is_answer(std::string_view reply) {
    return parse_answer(reply).has_value();
}

CheckedAnswer check_answer(std::string_view reply, const Question& question, const Prompt& prompt) {
    const std::optional<Node> root = parse_answer(reply);
    if (!root) {
        throw Error(ErrorKind::invalid, "the model's reply", "it is not the JSON object that was asked for",
                    "ask again, or choose a stronger model with --llm-model");
    }
    CheckedAnswer answer;
    const std::vector<Node>& items = root->at("recommendations").items();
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

} // namespace iosage::advise

#include "support/llm/response.h"

#include "base/text.h"

namespace iosage::llm {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// A model's thinking often holds drafts of its answer.
std::string_view after_thinking(std::string_view text) {
    for (const std::string_view name : {"think", "thinking"}) {
        const std::string opening = '<' + std::string(name) + '>';
        const std::string closing = "</" + std::string(name) + '>';
        // The opening tag may be missing, since some chat templates write it for the model.
        while (!(text = trim(text)).starts_with('{') && !text.starts_with("```")) {
            const std::size_t end = text.find(closing);
            if (end == none) {
                text = text.starts_with(opening) ? std::string_view() : text;
                break;
            }
            text.remove_prefix(end + closing.size());
        }
    }
    return text;
}

/// Whether a brace starts what is meant as JSON, as that of "${HOME}" does not.
bool starts_object(std::string_view text) {
    const std::size_t next = text.find_first_not_of(" \t\r\n", 1);
    if (next == none) {
        return false;
    }
    // Keys in single quotes or in none are an attempt too.
    const std::size_t word_end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", next);
    return contains("\"'}", text.substr(next, 1)) || (word_end != none && text.substr(word_end).starts_with(": "));
}

/// The length up to the brace that closes the first, or all of the text.
std::size_t object_length(std::string_view text) {
    std::size_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += text[at] == '\\' ? 1U : 0U;
        } else if (text[at] == '{') {
            ++depth;
        } else if (text[at] == '}' && --depth == 0) {
            return at + 1;
        }
    }
    return text.size();
}

} // namespace

const Node& member(const Node& node, std::string_view key) {
    static const Node null;
    const Node* found = node.type() == Node::Type::table ? node.find(key) : nullptr;
    return found != nullptr ? *found : null;
}

std::span<const Node> items_of(const Node& node) {
    return node.type() == Node::Type::list ? node.items() : std::span<const Node>();
}

std::string text_of(const Node& node) {
    return node.type() == Node::Type::text ? node.text() : std::string();
}

Node parse_or_null(std::string_view text) {
    try {
        return parse_json(text, "the reply");
    } catch (const Error&) {
        return {};
    }
}

Node json_in_reply(std::string_view text) {
    text = after_thinking(text);
    // Prose may quote small objects, so the longest is the answer. If that is broken, no other one and no
    // part of it may stand in for it.
    std::string_view longest;
    for (std::size_t at = text.find('{'); at != none; at = text.find('{')) {
        text.remove_prefix(at);
        const std::size_t length = starts_object(text) ? object_length(text) : 1;
        if (length > 1 && length >= longest.size()) {
            longest = text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return parse_or_null(longest);
}

} // namespace iosage::llm

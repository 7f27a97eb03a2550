#include "base/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace iosage::inline base {

Error Node::error(std::string_view cause, std::string_view help) const {
    std::string place = source_ ? *source_ : std::string();
    if (line_ > 0) {
        place += fmt::format(":{}", line_);
    }
    return {ErrorKind::invalid, place, key_.empty() ? std::string(cause) : fmt::format("{}: {}", key_, cause), help};
}

void Node::expect(Type type, std::string_view description) const {
    if (type_ != type) {
        throw error(fmt::format("expected {}", description), "correct the value");
    }
}

bool Node::flag() const {
    expect(Type::flag, "true or false");
    return number_ != 0;
}

double Node::number() const {
    expect(Type::number, "a number");
    return number_;
}

double Node::number(double lowest, double highest) const {
    if (std::isnan(number()) || number_ < lowest || number_ > highest) {
        throw error(fmt::format("{} is out of range", number_),
                    fmt::format("use a value from {} to {}", lowest, highest));
    }
    return number_;
}

std::int64_t Node::integer(std::int64_t lowest, std::int64_t highest) const {
    if (number(static_cast<double>(lowest), static_cast<double>(highest)) != std::floor(number_)) {
        throw error("expected a whole number", "correct the value");
    }
    return static_cast<std::int64_t>(number_);
}

const std::string& Node::text() const {
    expect(Type::text, "text in quotes");
    return text_;
}

std::vector<std::string> Node::texts() const {
    if (type_ == Type::text) {
        return {text_};
    }
    std::vector<std::string> result;
    for (const Node& item : items()) {
        result.push_back(item.text());
    }
    return result;
}

const std::vector<Node>& Node::items() const {
    expect(Type::list, "a list");
    return children_;
}

const std::vector<Node>& Node::members() const {
    expect(Type::table, "a table of keys and values");
    return children_;
}

const Node* Node::find(std::string_view key) const {
    for (const Node& member : members()) {
        if (member.key_ == key) {
            return &member;
        }
    }
    return nullptr;
}

const Node& Node::at(std::string_view key) const {
    const Node* member = find(key);
    if (member == nullptr) {
        throw error(fmt::format("the key \"{}\" is missing", key), "add it");
    }
    return *member;
}

std::string Node::text_or(std::string_view key, std::string_view fallback) const {
    const Node* member = find(key);
    return member != nullptr ? member->text() : std::string(fallback);
}

std::vector<std::string> Node::texts_or_none(std::string_view key) const {
    const Node* member = find(key);
    return member != nullptr ? member->texts() : std::vector<std::string>();
}

std::span<const Node> Node::items_or_none(std::string_view key) const {
    const Node* member = find(key);
    return member != nullptr ? std::span(member->items()) : std::span<const Node>();
}

bool Node::flag_or(std::string_view key, bool fallback) const {
    const Node* member = find(key);
    return member != nullptr ? member->flag() : fallback;
}

void Node::allow_keys(std::initializer_list<std::string_view> keys) const {
    for (const Node& member : members()) {
        if (std::ranges::find(keys, member.key_) == keys.end()) {
            const std::vector<std::string> known(keys.begin(), keys.end());
            throw member.error("unknown key", "the keys here are " + join(known, ", "));
        }
    }
}

} // namespace iosage::inline base

#include "export/search/renaming.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::search {
namespace {

bool is_inside_word(std::string_view text, std::size_t at) {
    const auto is_word = [](char c) { return is_letter(c) || is_digit(c); };
    return at > 0 && at < text.size() && is_word(text[at - 1]) && is_word(text[at]);
}

} // namespace

void Renaming::add(const std::string& from, const std::string& to) {
    if (!from.empty()) {
        const auto shorter =
            std::ranges::find_if(pairs_, [&](const auto& pair) { return pair.first.size() < from.size(); });
        pairs_.emplace(shorter, from, to);
    }
}

std::string Renaming::apply(std::string_view text, std::set<std::string>* found) const {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const auto starts_here = [&](const auto& pair) {
            return text.substr(at).starts_with(pair.first) && !is_inside_word(text, at + pair.first.size());
        };
        const auto match = is_inside_word(text, at) ? pairs_.end() : std::ranges::find_if(pairs_, starts_here);
        if (match == pairs_.end()) {
            result += text[at++];
            continue;
        }
        result += match->second;
        at += match->first.size();
        if (found != nullptr) {
            found->insert(match->second);
        }
    }
    return result;
}

Renaming Renaming::for_queries() const {
    Renaming escaped;
    for (const auto& [from, to] : pairs_) {
        std::string& name = escaped.pairs_.emplace_back(from, "").second;
        for (const char c : to) {
            name.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
        }
    }
    return escaped;
}

} // namespace iosage::search

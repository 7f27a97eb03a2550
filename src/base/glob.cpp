#include "base/glob.h"

#include <glob.h>

#include <algorithm>

#include "base/text.h"

namespace iosage::inline base {

bool matches_glob(std::string_view pattern, std::string_view text) {
    constexpr std::size_t none = std::string_view::npos;
    std::size_t in_pattern = 0;
    std::size_t in_text = 0;
    // Only the last star needs to be retried, which keeps the time quadratic at worst.
    std::size_t after_star = none;
    std::size_t retry_from = 0;
    while (in_text < text.size()) {
        const bool has_more = in_pattern < pattern.size();
        const char wanted = has_more ? pattern[in_pattern] : '\0';
        if (wanted == '*') {
            after_star = ++in_pattern;
            retry_from = in_text;
        } else if (has_more &&
                   (wanted == text[in_text] || wanted == '?' || (wanted == '#' && is_digit(text[in_text])))) {
            ++in_pattern;
            ++in_text;
        } else if (after_star != none) {
            in_pattern = after_star;
            in_text = ++retry_from;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', in_pattern) == none;
}

bool matches_any(std::span<const std::string> patterns, std::string_view text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_glob(pattern, text); });
}

bool path_matches(std::string_view pattern, std::string_view path) {
    return matches_glob(pattern, pattern.find('/') == std::string_view::npos ? base_name(path) : path);
}

bool path_matches_any(std::span<const std::string> patterns, std::string_view path) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return path_matches(pattern, path); });
}

std::string escape_glob(std::string_view text, std::string_view characters) {
    std::string escaped;
    for (const char c : text) {
        escaped.append(contains(characters, {&c, 1}) ? "\\" : "").push_back(c);
    }
    return escaped;
}

std::vector<std::string> expand_glob(const std::string& pattern) {
    glob_t found{};
    ::glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
    std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
    return paths;
}

} // namespace iosage::inline base

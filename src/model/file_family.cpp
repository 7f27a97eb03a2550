#include "model/file_family.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace iosage {
namespace {

bool is_hex(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

std::string_view extension(std::string_view path) {
    const std::string_view name = base_name(path);
    const std::size_t dot = name.rfind('.');
    return dot == std::string_view::npos ? std::string_view() : name.substr(dot);
}

/// The length of the number or hexadecimal id that `text` starts with, or 0.
std::size_t number_length(std::string_view text) {
    constexpr std::size_t shortest_id = 8;
    const auto length_of = [&](auto accepts) {
        return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), accepts) - text.begin());
    };
    const std::size_t hex = length_of([](char c) { return is_hex(c); });
    return hex >= shortest_id ? hex : length_of([](char c) { return is_digit(c); });
}

/// What names share at their start and end, with a star between. Numbers are not cut in two.
std::string pattern_of(std::span<const std::string_view> names) {
    std::string_view prefix = names[0];
    std::size_t shortest = prefix.size();
    bool all_equal = true;
    for (const std::string_view name : names) {
        all_equal = all_equal && name == names[0];
        prefix = {prefix.begin(), std::mismatch(prefix.begin(), prefix.end(), name.begin(), name.end()).first};
        shortest = std::min(shortest, name.size());
    }
    if (all_equal) {
        return std::string(prefix);
    }
    while (!prefix.empty() && is_digit(prefix.back())) {
        prefix.remove_suffix(1);
    }
    std::string_view suffix = names[0].substr(names[0].size() - (shortest - prefix.size()));
    for (const std::string_view name : names) {
        suffix = {std::mismatch(suffix.rbegin(), suffix.rend(), name.rbegin(), name.rend()).first.base(), suffix.end()};
    }
    while (!suffix.empty() && is_digit(suffix.front())) {
        suffix.remove_prefix(1);
    }
    return std::string(prefix).append("*").append(suffix);
}

} // namespace

bool is_software(std::string_view path) {
    const std::string_view suffix = extension(path);
    for (const std::string_view known : {".py", ".pyc", ".so", ".pm", ".jar", ".rdb", ".rdx", ".jl", ".ji"}) {
        if (suffix == known) {
            return true;
        }
    }
    return contains(path, "-packages/") || contains(path, "/lib/python") || contains(path, "/__pycache__") ||
           contains(base_name(path), ".so.") || path.ends_with("/pyvenv.cfg");
}

bool is_anonymised(std::string_view path) {
    // Anonymised names are 32-bit hashes, which step numbers such as 00000100 are not.
    const std::string_view name = base_name(path);
    return name.size() >= 7 && name[0] != '0' && std::all_of(name.begin(), name.end(), is_digit);
}

std::uint64_t family_key(std::string_view path) {
    thread_local std::string shape;
    shape.clear();
    while (!path.empty()) {
        const auto* next = std::find_if(path.begin(), path.end(), [](char c) { return is_digit(c); });
        if (next == path.end()) {
            break;
        }
        // An id can start with letters, which then belong to it.
        const auto* start = next;
        while (start != path.begin() && is_hex(*(start - 1))) {
            --start;
        }
        if (number_length({start, path.end()}) == 0) {
            start = next;
        }
        shape.append(path.begin(), start).push_back('\0');
        path = {start, path.end()};
        path.remove_prefix(number_length(path));
    }
    return std::hash<std::string>()(shape.append(path));
}

std::uint64_t folder_key(std::string_view path) {
    const std::string_view folder = path.substr(0, path.size() - base_name(path).size());
    return family_key(folder) * 31 + family_key(extension(path));
}

std::string common_pattern(std::span<const std::string_view> paths) {
    if (paths.size() == 1) {
        return std::string(paths[0]);
    }
    std::vector<std::string_view> rests(paths.begin(), paths.end());
    std::vector<std::string_view> parts(paths.size());
    const auto depth = [](std::string_view path) { return std::count(path.begin(), path.end(), '/'); };
    if (!std::all_of(paths.begin(), paths.end(),
                     [&](std::string_view path) { return depth(path) == depth(paths[0]); })) {
        return pattern_of(paths);
    }
    std::string pattern;
    for (auto level = depth(paths[0]); level > 0; --level) {
        for (std::size_t i = 0; i < rests.size(); ++i) {
            parts[i] = rests[i].substr(0, rests[i].find('/'));
            rests[i].remove_prefix(parts[i].size() + 1);
        }
        pattern.append(pattern_of(parts)).push_back('/');
    }
    return pattern + pattern_of(rests);
}

} // namespace iosage

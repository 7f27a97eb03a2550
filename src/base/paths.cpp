#include "base/paths.h"

#include <filesystem>
#include <set>

#include "base/text.h"

namespace iosage::inline base {
namespace {

bool continues_a_name(char c) {
    return is_letter(c) || is_digit(c) || contains("._-+~", {&c, 1}) || static_cast<unsigned char>(c) > 127;
}

/// As in -I/usr/include and ${DIR:-/scratch}.
bool ends_in_option(std::string_view text) {
    return text.ends_with(":-") || (text.size() > 2 && is_letter(text.back()) && text[text.size() - 2] == '-' &&
                                    is_blank(text[text.size() - 3]));
}

} // namespace

bool lies_in(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::string move_paths(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    std::size_t copied = 0;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from, at + from.size())) {
        const std::size_t end = at + from.size();
        const bool starts_here = at == 0 || ends_in_option(text.substr(0, at)) ||
                                 !(continues_a_name(text[at - 1]) || contains("})", text.substr(at - 1, 1)));
        if (starts_here && (end == text.size() || !continues_a_name(text[end]))) {
            result.append(text.substr(copied, at - copied)).append(to);
            copied = end;
        }
    }
    return result.append(text.substr(copied));
}

void drop_repeated_files(std::vector<std::string>& paths) {
    std::set<std::filesystem::path> seen;
    std::erase_if(paths, [&](const std::string& path) {
        std::error_code failure;
        const std::filesystem::path real = std::filesystem::canonical(path, failure);
        return !seen.insert(failure ? std::filesystem::path(path) : real).second;
    });
}

} // namespace iosage::inline base

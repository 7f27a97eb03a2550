#include "base/paths.h"

#include <filesystem>
#include <set>

#include "base/text.h"

namespace iosage::inline base {
namespace {

bool continues_a_name(char c) {
    return is_word_byte(c) || contains("._-+~", {&c, 1});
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

std::string behind_links(const std::string& path) {
    // As many as the kernel follows, since links can form a loop.
    constexpr int most_links = 40;
    std::filesystem::path reached = path;
    std::error_code failure;
    for (int followed = 0; followed < most_links; ++followed) {
        const std::filesystem::path next = std::filesystem::read_symlink(reached, failure);
        if (failure) {
            break;
        }
        reached = reached.parent_path() / next;
    }
    return reached;
}

} // namespace iosage::inline base

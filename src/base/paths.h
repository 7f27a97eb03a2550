#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

/// Whether a path is a folder or lies below it.
bool lies_in(std::string_view path, std::string_view folder);

/// The text with each absolute path that lies in the folder `from` moved to the folder `to`.
std::string move_paths(std::string_view text, std::string_view from, std::string_view to);

/// Keeps the first of the paths that lead to the same file or folder.
void drop_repeated_files(std::vector<std::string>& paths);

/// Where writing to a path would write, even if that file is still to be made.
std::string behind_links(const std::string& path);

} // namespace iosage::inline base

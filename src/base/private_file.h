#pragma once

#include <string>
#include <string_view>

namespace iosage::inline base {

/// For a new file that holds what users' jobs did: it is for its owner alone. Give it to OutputFile or to open.
inline constexpr unsigned private_mode = 0600;

/// As write_file. A file that exists keeps the mode that its owner gave it.
void write_private_file(const std::string& path, std::string_view content);

/// Makes an empty file unless there is one, for a library that would make it with a wider mode.
/// Failure shows when it is written to.
void create_private_file(const std::string& path);

} // namespace iosage::inline base

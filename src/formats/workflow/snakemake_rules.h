#pragma once

#include <string>
#include <vector>

namespace iosage::workflow {

/// The folder that all paths lie in, with its closing slash. Empty if they have none in common.
std::string common_folder(const std::vector<std::string>& paths);

/// Less extensions such as .tsv and .benchmark.txt.
std::string_view without_extensions(std::string_view path);

/// The rule that each benchmark file belongs to, as far as the paths of all of them tell.
std::vector<std::string> rules_of(const std::vector<std::string>& paths);

} // namespace iosage::workflow

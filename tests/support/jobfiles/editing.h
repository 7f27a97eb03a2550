#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "support/jobfiles/commands.h"
#include "support/jobfiles/settings.h"

namespace iosage::jobfiles {

using Texts = std::vector<std::string>;

/// What stands for the edited text if there is none.
inline const std::string refused = "(refused)";

std::string after(const JobFile& file, const std::optional<std::vector<TextEdit>>& edits);
std::string after(const JobFile& file, const TextEdit& edit);

/// In these, slashes separate the names of a key.
std::string with(const JobFile& file, const std::string& key, const std::string& value);
std::string without(const JobFile& file, const std::string& key);
Texts values_of(const JobFile& file, const std::string& key);

/// Each setting as "group/key=value".
Texts listing(const JobFile& file);
/// Zero if the file has no fault.
std::size_t fault_line(const JobFile& file);

JobFile shell_script(std::string text);
/// The last command that has the word.
ScriptCommand command_with(const JobFile& file, const std::string& word);

} // namespace iosage::jobfiles

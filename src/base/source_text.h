#pragma once

#include <map>
#include <string>
#include <vector>

namespace iosage::inline base {

/// Whether a file of Python is the interpreter's or an installed package's, or no file at all, and so not the user's.
bool is_installed_script(std::string_view path);

/// Whether a file is named like one of a programming language. Debug information may name any file.
bool is_source_code(const std::string& path);

/// Empty if the file cannot be read, is too large to be a source, or was changed after `unchanged_since`, in Unix time.
std::string source_text(const std::string& path, double unchanged_since);

/// Single lines of source files, each of which is read once.
class SourceTexts {
public:
    /// Without its indentation, and cut off if it is long. Valid until the next call.
    std::string_view line(const std::string& path, int number, double unchanged_since);

private:
    std::map<std::pair<std::string, double>, std::vector<std::string>> files_;
};

} // namespace iosage::inline base

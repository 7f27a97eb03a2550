#pragma once

#include <string>
#include <string_view>

namespace iosage::inline core {

/// What a command line runs, apart from the data that it runs on.
struct CommandName {
    /// The program, or the script or module that an interpreter runs; "python3 -c" for code on the line.
    std::string program;
    /// Where the script lies, if there is one.
    std::string script_path;
    /// The first plain word among its arguments, as in "samtools sort". It may be a sample's name too.
    std::string word;
    /// For code on the line: that code without its digits.
    std::string code;

    [[nodiscard]] std::string full() const { return word.empty() ? program : program + ' ' + word; }
};

CommandName name_command(std::string_view command);

/// What people call a job: its script, or else its program. Empty for an empty command.
std::string name_job(std::string_view command);

} // namespace iosage::inline core

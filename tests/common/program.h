#pragma once

#include <string>
#include <vector>

#include "base/node.h"

namespace iosage::testing {

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;

    [[nodiscard]] Node json() const { return parse_json(out, "the output"); }
};

struct Invocation {
    std::string input;
    /// Each "NAME=VALUE". The user's own settings and keys never reach the program.
    std::vector<std::string> environment;
    std::string folder;
};

std::string program_path();
/// Runs a program found on the path, without a shell.
Outcome run_command(const std::vector<std::string>& words, const Invocation& invocation = {});
Outcome run_iosage(std::vector<std::string> arguments, const Invocation& invocation = {});

} // namespace iosage::testing

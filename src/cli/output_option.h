#pragma once

#include "base/input_guard.h"
#include "cli/command_line.h"

namespace iosage::cli {

/// The setter of an option that names a file or folder to write. No input of the command is then replaced there.
template <class Text> Command::Setter output_to(Text& target) {
    return [&target](const std::string& path) {
        guard_output(path);
        target = path;
    };
}

} // namespace iosage::cli

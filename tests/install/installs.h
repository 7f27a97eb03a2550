#pragma once

#include "trace/tracing.h"

namespace iosage::testing {

using Words = std::vector<std::string>;

std::string build_folder();

/// Installs one component of this build, or all.
void install(const std::string& prefix, const std::string& component = "");

/// Writes a script that anyone may run.
std::string write_script(TempFolder& folder, const std::string& name, const std::string& body);

/// What `shell` makes of the last word of `line` at a press of Tab in `folder`, with the completions below `prefix`.
std::string completed(const std::string& shell, const std::string& prefix, const std::string& line,
                      const std::string& folder);

} // namespace iosage::testing

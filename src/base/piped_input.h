#pragma once

#include <functional>

#include "base/input_file.h"

namespace iosage::inline base {

/// Gets the first megabytes of a pipe that has more, and throws if that is no input for the command.
using StartCheck = std::function<void(const InputFile& start)>;

/// As InputFile::open, but a pipe is kept in a temporary file only once its start has passed the check.
InputFile open_checked(const std::string& path, const StartCheck& check);

} // namespace iosage::inline base

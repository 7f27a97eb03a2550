#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// Whether one of a file's first lines is a call as recorder2text prints it.
bool is_rank_text(const std::string& path);

/// `path` is one rank's file, or a folder of files named RANK.txt.
std::unique_ptr<Trace> open_text_trace(const std::string& path);

} // namespace iosage::recorder

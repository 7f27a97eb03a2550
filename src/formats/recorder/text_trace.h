#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// One rank's file as recorder2text prints it, a folder of such files named RANK.txt, or a folder with that as _text.
bool is_text_trace(const std::string& path);
std::unique_ptr<Trace> open_text_trace(const std::string& path);

} // namespace iosage::recorder

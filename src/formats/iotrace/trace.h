#pragma once

#include <memory>

#include "base/input_file.h"
#include "core/events.h"

/// The traces that `iosage run` records, one file per node.
namespace iosage::iotrace {

bool looks_like_trace(std::string_view head);

/// Each process is a part. Of the files of several runs, those of the newest are read, with a warning.
std::unique_ptr<Trace> open_trace(const std::vector<std::string>& paths, std::string source);
std::unique_ptr<Trace> open_trace(InputFile file);

} // namespace iosage::iotrace

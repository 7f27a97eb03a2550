#pragma once

#include <memory>

#include "core/events.h"
#include "formats/files.h"

/// The traces that `iosage run` records, one file per node.
namespace iosage::iotrace {

bool looks_like_trace(std::string_view head);

/// Each process is a part. Of the files of several runs, those of the newest are read, with a warning.
std::unique_ptr<Trace> open_trace(const std::vector<formats::LazyFile>& files, std::string source);

} // namespace iosage::iotrace

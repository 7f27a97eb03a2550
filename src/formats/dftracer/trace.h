#pragma once

#include <memory>

#include "core/events.h"
#include "formats/files.h"

namespace iosage::dftracer {

/// Whether a text, already inflated, starts as a DFTracer trace does.
bool looks_like_trace(std::string_view head);

inline bool has_file_name(std::string_view path) {
    return path.ends_with(".pfw") || path.ends_with(".pfw.gz");
}

/// The files of one job, plain or compressed, as one trace named `source`. Each is a part.
std::unique_ptr<Trace> open_trace(const std::vector<formats::LazyFile>& files, std::string source);

} // namespace iosage::dftracer

#pragma once

#include "base/text.h"

namespace iosage::iotrace {

/// A file's name is RUN.NODE.iotrace, and a run's name has no dot.
inline bool has_file_name(std::string_view path) {
    return path.ends_with(".iotrace");
}

inline std::string_view run_of(std::string_view path) {
    const std::string_view name = base_name(path);
    return name.substr(0, name.find('.'));
}

} // namespace iosage::iotrace

#pragma once

#include <string_view>

namespace iosage::render {

/// Whether a file is an earlier JSON report. One in a job's folder is no job file, and may be written again.
inline bool is_json_report(std::string_view text) {
    return text.starts_with("{\n  \"schema_version\"");
}

} // namespace iosage::render

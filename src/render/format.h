#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace iosage::render {

enum class Format { text, json, jsonl, csv, markdown, html, sqlite, parquet };
inline constexpr std::array<std::string_view, 8> format_names{"text",     "json", "jsonl",  "csv",
                                                              "markdown", "html", "sqlite", "parquet"};

/// Fields are added to JSON output and never changed, so this stays as it is.
inline constexpr int schema_version = 1;

/// Whether a file is an earlier JSON report. One in a job's folder is no job file, and may be written again.
inline bool is_json_report(std::string_view text) {
    return text.starts_with("{\n  \"schema_version\"");
}

/// How text may look where it is going.
struct TextStyle {
    bool colour = false;
    /// Prose is wrapped at this width; 0 leaves lines whole, for files and pipes.
    std::size_t width = 0;
};

} // namespace iosage::render

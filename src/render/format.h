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

/// How text may look where it is going.
struct TextStyle {
    bool colour = false;
    /// Prose is wrapped at this width; 0 leaves lines whole, for files and pipes.
    std::size_t width = 0;
};

} // namespace iosage::render

#pragma once

#include "base/json_writer.h"
#include "render/page.h"

namespace iosage::render {

inline std::optional<std::string_view> or_null(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

/// A result as JSON, or else as a page of text or Markdown.
template <class Result>
std::string render(const Result& result, Format format, TextStyle style, void (*write_page)(Page&, const Result&),
                   void (*write_json)(JsonWriter&, const Result&)) {
    std::string out;
    if (format == Format::json) {
        JsonWriter json(out);
        write_json(json, result);
    } else {
        Page page(out, format, style);
        write_page(page, result);
    }
    return out.erase(out.find_last_not_of('\n') + 1) + '\n';
}

} // namespace iosage::render

#pragma once

#include "base/json_writer.h"
#include "render/document.h"

namespace iosage::render {

inline std::optional<std::string_view> or_null(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

/// A result as JSON, or else its document as text, Markdown or HTML.
template <class Result>
std::string render(const Result& result, Format format, TextStyle style, void (*write_page)(Document&, const Result&),
                   void (*write_json)(JsonWriter&, const Result&)) {
    if (format == Format::json) {
        std::string out;
        JsonWriter json(out);
        write_json(json, result);
        return out + '\n';
    }
    Document page;
    write_page(page, result);
    return format == Format::html ? as_html(page) : as_text(page, format, style);
}

} // namespace iosage::render

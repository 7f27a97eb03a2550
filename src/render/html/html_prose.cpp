#include "render/html/html_prose.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "render/html/encoding.h"

namespace iosage::html {
namespace {

std::string code_line(std::string_view kind, std::string line) {
    std::replace(line.begin(), line.end(), '\t', ' ');
    return fmt::format("<span class=\"{}\">{}\n</span>", kind, escaped(line));
}

} // namespace

bool HtmlProse::append(const std::string& markup) {
    is_full_ = is_full_ || out_.size() + markup.size() > most_bytes_;
    if (!is_full_) {
        out_ += markup;
    }
    return !is_full_;
}

void HtmlProse::end_item() {
    out_ += std::exchange(in_item_, false) ? "</div></div>\n" : "";
}

void HtmlProse::gap() {
    end_item();
    out_ += std::exchange(in_article_, false) ? "</article>\n" : "";
}

void HtmlProse::title(std::string_view text) {
    gap();
    append(fmt::format("<p class=\"headline\">{}</p>\n", escaped(text)));
}

void HtmlProse::heading(std::string_view text, std::string_view aside) {
    gap();
    in_article_ = append(fmt::format("<article><h3>{} <small>{}</small></h3>\n", escaped(text), escaped(aside)));
}

void HtmlProse::paragraph(std::string_view text) {
    gap();
    append(fmt::format("<p>{}</p>\n", escaped(text)));
}

void HtmlProse::labelled_item(std::string_view label, std::string_view text) {
    end_item();
    if (label.empty()) {
        append(fmt::format("<p class=\"fact\">{}</p>\n", escaped(text)));
        return;
    }
    const bool is_change = label == "Change:" || label.ends_with("suggests:");
    in_item_ = append(fmt::format("<div class=\"item{}\"><b>{}</b> <div><p>{}</p>\n", is_change ? " change" : "",
                                  escaped(label), escaped(text)));
}

void HtmlProse::detail(std::string_view text) {
    const bool warns = text.starts_with("HAZARD:") || text.starts_with("DOUBTFUL:");
    append(fmt::format("<p class=\"{}\">{}</p>\n", warns ? "hazard" : "detail", escaped(text)));
}

void HtmlProse::code(std::string_view text) {
    std::string lines;
    for (const std::string_view line : split(text, '\n')) {
        lines += code_line("line", std::string(line));
    }
    append(fmt::format("<pre>{}</pre>\n", lines));
}

void HtmlProse::difference(std::string_view place, const std::vector<std::string>& old_lines,
                           const std::vector<std::string>& new_lines) {
    std::string lines = code_line("place", std::string(place));
    for (const std::string& line : old_lines) {
        lines += code_line("removed", "- " + line);
    }
    for (const std::string& line : new_lines) {
        lines += code_line("added", "+ " + line);
    }
    append(fmt::format("<pre>{}</pre>\n", lines));
}

std::string HtmlProse::finish() && {
    gap();
    if (is_full_) {
        out_ += "<p class=\"hazard\">The rest of this part is left out, to keep the page small. The text and JSON "
                "forms have it all.</p>\n";
    }
    return std::move(out_);
}

std::string section(std::string_view id, std::string_view title, std::string_view body) {
    return body.empty() ? "" : fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
}

} // namespace iosage::html

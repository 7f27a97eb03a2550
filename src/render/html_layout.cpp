#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "render/document.h"
#include "render/html/assets.h"
#include "render/html/encoding.h"

namespace iosage::render {
namespace {

using html::escaped;

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name} · IOSage</title>
<style>{style}</style>
{script}</head>
<body>
<header>
<p class="brand">IOSage {kind}</p>
<h1>{name}</h1>
<p class="quiet">{source}</p>
</header>
<main>
)";

std::string code_markup(const Text& block) {
    std::string lines;
    for (const std::string_view line : split(block.text, '\n')) {
        const char* role = lines.empty() ? "place" : (line.starts_with('-') ? "removed" : "added");
        std::string shown(line);
        std::ranges::replace(shown, '\t', ' ');
        lines += fmt::format("<span class=\"{}\">{}\n</span>", block.kind == Text::Kind::code ? "line" : role,
                             escaped(shown));
    }
    return fmt::format("<pre>{}</pre>\n", lines);
}

std::string row_markup(std::string_view tag, const std::vector<std::string>& cells, std::size_t first_number_column,
                       std::string_view last = {}) {
    std::string markup = "<tr>";
    for (std::size_t column = 0; column < cells.size(); ++column) {
        markup += fmt::format("<{0}{1}>{2}</{0}>", tag, column < first_number_column ? " class=\"words\"" : "",
                              escaped(cells[column]));
    }
    return markup.append(last).append("</tr>\n");
}

/// Each heading starts an article, which holds the items and tables that follow.
class HtmlLayout {
public:
    std::string of(const Document& document) && {
        for (const auto& block : document.blocks) {
            std::visit([this](const auto& content) { add(content); }, block);
        }
        end_section();
        return std::move(out_);
    }

private:
    void add(const Section& section) {
        end_section();
        section_ = section;
    }

    void add(const Text& block) {
        using enum Text::Kind;
        const std::string text = escaped(block.text);
        if (block.kind == item) {
            add_item(block.label, text);
        } else if (block.kind == detail) {
            const bool warns = text.starts_with("HAZARD:") || text.starts_with("DOUBTFUL:");
            append(fmt::format("<p class=\"{}\">{}</p>\n", warns ? "hazard" : "detail", text));
        } else if (block.kind == code || block.kind == difference) {
            append(code_markup(block));
        } else if (block.kind == heading) {
            add_heading(fmt::format("{} <small>{}</small>", text, escaped(block.label)), block.link_target);
        } else {
            end_article();
            append(block.kind == gap
                       ? ""
                       : fmt::format("<p{}>{}</p>\n", block.kind == title ? " class=\"headline\"" : "", text));
        }
    }

    void add(const Table& table) {
        std::string rows;
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            rows += row_markup(
                "td", table.rows[row], table.first_number_column,
                table.bars.empty()
                    ? ""
                    : fmt::format(
                          R"(<td class="share"><svg aria-hidden="true"><rect width="{:.1f}%" height="100%"/></svg></td>)",
                          100 * table.bars.at(row)));
        }
        end_item();
        append(fmt::format(
            "<div class=\"scroller{}\"><table><thead>{}</thead><tbody>{}</tbody></table></div>\n",
            article_end_.empty() ? " card" : "",
            row_markup("th", table.header, table.first_number_column, table.bars.empty() ? "" : "<td></td>"), rows));
    }

    void add(const Chart& chart) {
        end_article();
        append(fmt::format(
            "<div class=\"card\"><p class=\"quiet\">{}</p><div class=\"chart flow scroller\">{}</div></div>\n",
            escaped(chart.title), chart.svg()));
    }

    void add_heading(const std::string& markup, const std::string& link_target) {
        end_article();
        if (link_target.empty()) {
            article_end_ = append(fmt::format("<article><h3>{}</h3>\n", markup)) ? "</article>\n" : "";
        } else if (append(fmt::format("<details class=\"card\"><summary>{}</summary><a id=\"{}\"></a>\n", markup,
                                      escaped(link_target)))) {
            // The browser opens it for a link only if the target is inside.
            article_end_ = "</details>\n";
        }
    }

    void add_item(const std::string& label, const std::string& markup) {
        end_item();
        if (label.empty()) {
            append(fmt::format("<p class=\"fact\">{}</p>\n", markup));
            return;
        }
        const bool is_change = label == "Change:" || label.ends_with("suggests:");
        in_item_ = append(fmt::format("<div class=\"item{}\"><b>{}</b> <div><p>{}</p>\n", is_change ? " change" : "",
                                      escaped(label), markup));
    }

    /// Returns whether there was room.
    bool append(const std::string& markup) {
        is_full_ = is_full_ || body_.size() + markup.size() > section_.most_bytes;
        body_ += is_full_ ? "" : markup;
        return !is_full_;
    }

    void end_item() { body_ += std::exchange(in_item_, false) ? "</div></div>\n" : ""; }

    void end_article() {
        end_item();
        body_ += std::exchange(article_end_, {});
    }

    void end_section() {
        end_article();
        if (std::exchange(is_full_, false)) {
            body_ += "<p class=\"hazard\">The rest of this part is left out, to keep the page small. The text and JSON "
                     "forms have it all.</p>\n";
        }
        if (!body_.empty()) {
            const std::string title = section_.title.empty() ? "" : fmt::format("<h2>{}</h2>", escaped(section_.title));
            out_ += fmt::format("<section id=\"{}\">{}\n{}</section>\n", escaped(section_.id), title,
                                std::exchange(body_, {}));
        }
    }

    std::string out_;
    Section section_{"report"};
    std::string body_;
    std::string_view article_end_;
    bool in_item_ = false;
    bool is_full_ = false;
};

} // namespace

std::string as_html(const Document& document, const PageScript& script) {
    constexpr std::string_view data_end = "</script>\n";
    constexpr std::string_view page_end = "</body>\n</html>\n";
    const auto [style, code] = html::assets_with(script.files);
    std::string page =
        fmt::format(page_start, fmt::arg("policy", html::security_policy(style, code)), fmt::arg("style", style),
                    fmt::arg("script", code.empty() ? "" : fmt::format("<script type=\"module\">{}</script>\n", code)),
                    fmt::arg("kind", escaped(document.report_kind)), fmt::arg("name", escaped(document.name)),
                    fmt::arg("source", escaped(document.source)));
    page += HtmlLayout().of(document);
    if (!script.data) {
        return page.append("</main>\n").append(page_end);
    }
    page += "<p id=\"charts\" class=\"quiet\">The charts and tables need JavaScript.</p>\n</main>\n"
            "<script type=\"application/json\" id=\"data\">";
    return page.append(script.data(most_page_bytes - 1 - page.size() - data_end.size() - page_end.size()))
        .append(data_end)
        .append(page_end);
}

} // namespace iosage::render

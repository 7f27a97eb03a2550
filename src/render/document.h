#pragma once

#include <functional>
#include <variant>

#include "base/embedded.h"
#include "render/chart.h"
#include "render/format.h"
#include "render/table.h"

namespace iosage::render {

/// A page stays small enough to mail.
inline constexpr std::size_t most_page_bytes = 2'000'000;

/// A part of a page, which is left out if it is empty. Text and Markdown run on.
struct Section {
    std::string id;
    std::string title;
    /// What comes after is left out, and a line says so. The default leaves room for the page's head.
    std::size_t most_bytes = most_page_bytes - 100'000;
};

struct Text {
    enum class Kind { title, heading, paragraph, item, detail, code, difference, gap };

    Kind kind;
    std::string text;
    /// An item's label, or a heading's aside.
    std::string label;
    std::string link_target;
};

/// What a report says, in no format yet. All that it is given stays text in each of them.
class Document {
public:
    /// Only a page shows these, in its head.
    std::string report_kind = "I/O report";
    std::string name;
    std::string source;
    std::vector<std::variant<Section, Text, Table, Chart>> blocks;

    void section(Section start) { blocks.emplace_back(std::move(start)); }
    void title(std::string_view text) { add(Text::Kind::title, text); }
    /// `aside` stands after the heading, in a quieter style.
    void heading(std::string_view text, std::string_view aside = {}) { add(Text::Kind::heading, text, aside); }
    /// A page hides what belongs to this heading until the reader opens it or follows a link to `link_target`.
    void folded_heading(std::string text, std::string aside, std::string link_target);
    void paragraph(std::string_view text) { add(Text::Kind::paragraph, text); }
    /// A paragraph for each warning.
    void notes(std::span<const std::string> warnings);
    /// A line that belongs to the heading above.
    void item(std::string_view text) { add(Text::Kind::item, text); }
    void labelled_item(std::string_view label, std::string_view text) { add(Text::Kind::item, text, label); }
    /// A line that belongs to the item above.
    void detail(std::string_view text) { add(Text::Kind::detail, text); }
    void code(std::string_view text) { add(Text::Kind::code, text); }
    /// Lines that start with - or +, under the place where they stand.
    void difference(std::string_view place, const std::vector<std::string>& old_lines,
                    const std::vector<std::string>& new_lines);
    void table(Table content) { blocks.emplace_back(std::move(content)); }
    /// Only a page shows it.
    void chart(Chart content) { blocks.emplace_back(std::move(content)); }
    /// Ends a block.
    void gap() { add(Text::Kind::gap, {}); }

private:
    void add(Text::Kind kind, std::string_view text, std::string_view label = {});
};

/// As plain text or Markdown.
std::string as_text(const Document& document, Format format = Format::text, TextStyle style = {});

/// What draws a page's interactive charts: files with a function main(), and their JSON in at most so many bytes.
struct PageScript {
    std::span<const EmbeddedFile> files;
    std::function<std::string(std::size_t most_bytes)> data;
};

/// One page that needs no other file and no network.
std::string as_html(const Document& document, const PageScript& script = {});

} // namespace iosage::render

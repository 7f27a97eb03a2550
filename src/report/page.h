#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/format.h"

namespace iosage {

struct Table {
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
    /// The columns from this one on hold numbers, and are aligned right.
    std::size_t first_number_column = 1;
};

/// Lays out a report as plain text or as Markdown. All that it is given stays text: control characters
/// are escaped, and in Markdown so is anything that would be markup.
class Page {
public:
    Page(std::string& out, Format format, TextStyle style)
        : out_(out), markdown_(format == Format::markdown), style_(style) {}

    void title(std::string_view text);
    /// `aside` stands after the heading, in a quieter style.
    void heading(std::string_view text, std::string_view aside = {});
    void paragraph(std::string_view text);
    /// A line that belongs to the heading above.
    void item(std::string_view text) { labelled_item({}, text); }
    void labelled_item(std::string_view label, std::string_view text);
    /// A line that belongs to the item above.
    void detail(std::string_view text);
    void code(std::string_view text);
    /// Lines that start with - or +, under the place where they stand.
    void difference(std::string_view place, const std::vector<std::string>& old_lines,
                    const std::vector<std::string>& new_lines);
    void table(const Table& table);
    /// Separates blocks by one empty line.
    void gap();

private:
    void wrapped(std::string_view label, std::string_view text, std::size_t indent);
    [[nodiscard]] std::string styled(std::string_view text, std::string_view code) const;

    std::string& out_;
    bool markdown_;
    TextStyle style_;
};

} // namespace iosage

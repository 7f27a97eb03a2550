#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/format.h"
#include "render/prose.h"

namespace iosage::render {

struct Table {
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
    /// The columns from this one on hold numbers, and are aligned right.
    std::size_t first_number_column = 1;
};

/// Lays out a report as plain text or as Markdown. All that it is given stays text: control characters
/// are escaped, and in Markdown so is anything that would be markup.
class Page final : public Prose {
public:
    Page(std::string& out, Format format, TextStyle style)
        : out_(out), markdown_(format == Format::markdown), style_(style) {}

    using Prose::heading;
    void title(std::string_view text) override;
    void heading(std::string_view text, std::string_view aside) override;
    void paragraph(std::string_view text) override;
    void labelled_item(std::string_view label, std::string_view text) override;
    void detail(std::string_view text) override;
    void code(std::string_view text) override;
    void difference(std::string_view place, const std::vector<std::string>& old_lines,
                    const std::vector<std::string>& new_lines) override;
    void table(const Table& table);
    /// Separates blocks by one empty line.
    void gap() override;

private:
    void wrapped(std::string_view label, std::string_view text, std::size_t indent);
    [[nodiscard]] std::string styled(std::string_view text, std::string_view code) const;

    std::string& out_;
    bool markdown_;
    TextStyle style_;
};

} // namespace iosage::render

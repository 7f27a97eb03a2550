#include "render/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/unicode.h"

namespace iosage::render {

void Document::add(Text::Kind kind, std::string_view text, std::string_view label) {
    blocks.emplace_back(Text{kind, std::string(text), std::string(label)});
}

void Document::folded_heading(std::string text, std::string aside, std::string link_target) {
    blocks.emplace_back(Text{Text::Kind::heading, std::move(text), std::move(aside), std::move(link_target)});
}

void Document::notes(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) {
        paragraph(fmt::format("Note: {}.", warning));
    }
}

void Document::difference(std::string_view place, const std::vector<std::string>& old_lines,
                          const std::vector<std::string>& new_lines) {
    std::string lines = printable(place);
    for (const auto& [sign, side] : {std::pair("\n- ", &old_lines), std::pair("\n+ ", &new_lines)}) {
        for (std::string line : *side) {
            std::ranges::replace(line, '\t', ' ');
            lines += sign + printable(line);
        }
    }
    add(Text::Kind::difference, lines);
}

std::string decimals(std::optional<double> value, int digits) {
    // Rounding errors must not print as -0.00.
    return value ? fmt::format("{:.{}f}", std::abs(*value) < 1e-9 ? 0 : *value, digits) : "-";
}

} // namespace iosage::render

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace iosage::render {

/// Takes a report's words and lays them out in some format. All that it is given stays text.
class Prose {
public:
    virtual ~Prose() = default;

    virtual void title(std::string_view text) = 0;
    /// `aside` stands after the heading, in a quieter style.
    virtual void heading(std::string_view text, std::string_view aside) = 0;
    void heading(std::string_view text) { heading(text, {}); }
    virtual void paragraph(std::string_view text) = 0;
    /// A line that belongs to the heading above.
    void item(std::string_view text) { labelled_item({}, text); }
    virtual void labelled_item(std::string_view label, std::string_view text) = 0;
    /// A line that belongs to the item above.
    virtual void detail(std::string_view text) = 0;
    virtual void code(std::string_view text) = 0;
    /// Lines that start with - or +, under the place where they stand.
    virtual void difference(std::string_view place, const std::vector<std::string>& old_lines,
                            const std::vector<std::string>& new_lines) = 0;
    /// Ends a block.
    virtual void gap() = 0;
};

} // namespace iosage::render

#pragma once

#include <string_view>
#include <vector>

#include "advise/llm/io_words.h"

namespace iosage::advise {

/// Which bytes of a text may be sent. At first none may, so whatever is not understood stays home.
class ShownParts {
public:
    explicit ShownParts(std::string_view text) : text_(text), is_shown_(text.size()) {}

    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] bool is_shown(std::size_t offset) const { return is_shown_[offset]; }

    /// Both take a view of the text.
    void show(std::string_view part) { set(part, true); }
    void hide(std::string_view part) { set(part, false); }

private:
    void set(std::string_view part, bool value) {
        if (!part.empty()) {
            std::fill_n(is_shown_.begin() + (part.data() - text_.data()), part.size(), value);
        }
    }

    std::string_view text_;
    std::vector<bool> is_shown_;
};

ShownParts shown_parts(const jobfiles::JobFile& file, const IoWords& words);

/// Of a shell script or a LAMMPS input.
ShownParts shown_parts_of_script(const jobfiles::JobFile& file, IoWords words);

/// Shows a command's word if it bears on I/O, or else the name in `name=value` if that does.
void show_argument(std::string_view word, const IoWords& words, ShownParts& parts);

} // namespace iosage::advise

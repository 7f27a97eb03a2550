#pragma once

#include <string>
#include <variant>
#include <vector>

#include "advise/llm/io_words.h"
#include "support/jobfiles/text_edit.h"

namespace iosage::advise {

/// A job file as a model sees it: what bears on I/O, with "<removed>" in place of all else. Each line keeps its number.
class ShownFile {
public:
    ShownFile(const jobfiles::JobFile& file, const IoWords& words);

    [[nodiscard]] const jobfiles::JobFile& file() const { return shown_; }

    /// The edit of the real file for a change of the shown one, or why there is none. What was removed stays as it is.
    [[nodiscard]] std::variant<jobfiles::TextEdit, std::string> real_edit(std::string_view old_text,
                                                                          std::string_view new_text) const;

private:
    struct Gap {
        /// Of its mark in the shown text.
        std::size_t place;
        std::string text;
    };

    jobfiles::JobFile shown_;
    std::vector<Gap> gaps_;
};

/// The program, and those of its arguments that bear on I/O.
std::string shown_command(std::string_view command, const IoWords& words);

} // namespace iosage::advise

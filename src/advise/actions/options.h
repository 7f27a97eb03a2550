#pragma once

#include <span>

#include "support/jobfiles/commands.h"

namespace iosage::advise {

/// An option among a command's words: "-t 4k", "-t4k", "--bs=4k", "amr.plot_int=10", or a bare flag.
/// The name "-O blockSize" stands for an item of that option's list, as in "-O api=POSIX,blockSize=1m".
struct FoundOption {
    std::size_t first_word = 0;
    std::size_t word_count = 1;
    /// What stands before the value in the last word; for a flag in a bundle such as "-FwY", the others.
    std::string prefix;
    std::string value;
    /// The rest of a list.
    std::string suffix{};
};

/// The last one from word `from` on, as that is the one that counts.
/// `letters_with_values` are the program's short options that take a value, if they are known.
std::optional<FoundOption> find_option(std::span<const jobfiles::Word> words, std::size_t from,
                                       std::span<const std::string> names, bool takes_value,
                                       std::string_view letters_with_values = {});

/// Gives the option a value. If it has that of a variable with no other use, the assignment is changed.
std::optional<std::vector<jobfiles::TextEdit>> change_option(const jobfiles::JobFile& script,
                                                             const jobfiles::ScriptCommand& command,
                                                             const FoundOption& option, std::string_view value);

} // namespace iosage::advise

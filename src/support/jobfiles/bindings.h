#pragma once

#include <map>
#include <string>

#include "support/jobfiles/script.h"

namespace iosage::jobfiles {

/// What a script has done to one variable.
struct Binding {
    enum class Origin {
        none,      ///< Unset, or set to something that the script does not spell out.
        shell,     ///< An assignment that lasts.
        prefix,    ///< An assignment before the command's first word.
        option,    ///< Words of the command, such as "-x NAME=value".
        list,      ///< An item of srun's --export.
        directive, ///< An item of "#SBATCH --export" or "#PBS -v".
    };

    Origin origin = Origin::none;
    std::string value;
    /// The value with the script's own variables substituted, if nothing else is left to expand.
    std::optional<std::string> literal;
    bool exported = false;
    /// Whether every path to the command passes the assignment, and then the export.
    bool is_certain = false;
    bool is_export_certain = false;
    /// The last step that is sure to have exported the variable, or to have stopped that.
    std::optional<std::size_t> export_step;
    /// Whether a later round of a loop, or a later call of a function, may find it exported.
    bool is_exported_later = false;
    /// Set by "read" or by a loop.
    bool has_unknown_value = false;

    std::size_t step = 0;
    /// The word that holds the value, and how many words of its option come before it.
    Word word;
    std::size_t option_words = 0;
    std::size_t value_begin = 0;
    std::size_t value_end = 0;
    /// The quote that is open where the value starts, as in "NAME=value", or NUL.
    char open_quote = '\0';
};

using Bindings = std::map<std::string, Binding, std::less<>>;

/// The shell's variables just before a step, or at the end for the number of steps.
Bindings shell_bindings(std::string_view text, const Script& script, std::size_t index);

/// Finds the value of "NAME=value" in a word, or in a list that commas separate.
Binding binding_in(std::string_view text, const Word& word, std::string_view name, Binding::Origin origin);

std::optional<std::string> literal_of(std::string_view text, const Binding& binding, const Bindings& others);

/// Empty if the text has something other than literals and variables with known values, unless `keeps_unknown`.
std::optional<std::string> substitute(const Bindings& bindings, std::string_view text, bool keeps_unknown);

/// What a command's own words do to the environment of the program that it starts.
struct LaunchEffect {
    /// The last of its assignments and options that sets the variable.
    std::optional<Binding> binding;
    /// Whether the shell's variable is held back, as by "env -u NAME" or "srun --export=OTHER".
    bool hides_variable = false;
    /// The list of srun's or sbatch's --export, if that is what holds it back.
    std::optional<Word> export_list;
};

LaunchEffect launch_effect(std::string_view text, const Script& script, std::size_t index, std::string_view name);

} // namespace iosage::jobfiles

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/commands.h"

namespace iosage::jobfiles {

struct Variable {
    std::string name;
    /// Without quotes; other variables in it stay as they are written.
    std::string value;
    /// Whether the command sees it in its environment.
    bool exported = false;
    std::size_t line = 0;
    /// The value's bytes.
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// The assignment in force for a command, or at the script's end if `at` is null. It may be the shell's,
/// an option of `env` or of an MPI launcher, or in "#SBATCH --export".
std::optional<Variable> find_variable(const JobFile& file, std::string_view name, const ScriptCommand* at);

/// Gives `launch` a literal value: changes the assignment in force, or else adds an export before it.
/// No edits: the value is already so. No result: it cannot be done safely.
std::optional<std::vector<TextEdit>> set_variable(const JobFile& file, std::string_view name, std::string_view value,
                                                  const ScriptCommand& launch);

/// The same for every command of the script that starts a program. The script must not assign the variable yet.
std::optional<std::vector<TextEdit>> set_variable_for_all(const JobFile& file, std::string_view name,
                                                          std::string_view value, const ScriptCommand& launch);

/// The literal value that `launch` is sure to get.
std::optional<std::string> certain_value(const JobFile& file, std::string_view name, const ScriptCommand& launch);

/// Keeps the script from passing the variable to `launch`. The result reads as that of `set_variable`.
std::optional<std::vector<TextEdit>> unset_variable(const JobFile& file, std::string_view name,
                                                    const ScriptCommand& launch);

/// Substitutes the variables that the script has set to literals before the command; others stay as written.
std::string expand_word(const JobFile& file, const ScriptCommand& command, std::string_view text);

} // namespace iosage::jobfiles

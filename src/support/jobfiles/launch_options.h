#pragma once

#include "support/jobfiles/bindings.h"

namespace iosage::jobfiles {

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

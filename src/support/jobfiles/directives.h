#pragma once

#include "support/jobfiles/script.h"

namespace iosage::jobfiles {

/// The list of "#SBATCH --export" or of "#PBS -v".
struct DirectiveList {
    /// It starts with "--export=" if the option is not a word of its own.
    Word word;
    bool is_slurm = false;
};

/// Schedulers read no directive below the first command.
std::vector<DirectiveList> directive_lists(std::string_view text, const Script& script);

/// The items of such a list, or of srun's.
std::vector<std::string_view> list_items(const Word& list);

} // namespace iosage::jobfiles

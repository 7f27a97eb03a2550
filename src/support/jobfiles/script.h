#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/jobfiles/commands.h"
#include "support/jobfiles/cursor.h"

namespace iosage::jobfiles {

/// A list of commands: the whole script, a branch, or the body of a loop or a function.
struct Block {
    enum class Kind { group, condition, branch, loop, subshell, function };

    Kind kind = Kind::group;
    std::size_t parent = 0;
    /// The offset of the "if" or "case" whose branches exclude each other.
    std::size_t choice = 0;
    std::string function_name;
};

/// A command and how it is reached.
struct Step {
    ScriptCommand command;
    std::size_t block = 0;
    /// The offset of the chain of && and || that holds it.
    std::size_t chain = 0;
    bool follows_in_chain = false;
    /// In a pipeline or the background, where assignments do not last.
    bool runs_apart = false;
    /// Not a command: its words are "for" and the loop's variable.
    bool is_loop_header = false;
};

/// The start of a line where another can be inserted into the block.
struct Gap {
    std::size_t offset = 0;
    std::size_t block = 0;
};

struct Script {
    /// The first is the whole script; parents come before their children.
    std::vector<Block> blocks{1};
    std::vector<Step> steps;
    std::vector<Gap> gaps;
    std::optional<Fault> fault;

    /// The index of the command's step, or the number of steps if there is none.
    [[nodiscard]] std::size_t index_of(const ScriptCommand& command) const;
    /// For each block, whether it holds the step. Only the first holds what follows the last step.
    [[nodiscard]] std::vector<bool> blocks_around(std::size_t index) const;
};

Script scan_shell(std::string_view text);
Script scan_lammps(std::string_view text);
/// Empty for other syntaxes.
Script scan_script(const JobFile& file);

/// The NAME of "NAME=value", "NAME+=value" or "NAME[1]=value"; empty for any other word.
std::string_view assigned_name(std::string_view word);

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

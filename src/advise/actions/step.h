#pragma once

#include <span>

#include "advise/facts.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {

/// An action as planned for one job.
struct Step {
    enum class State {
        needed,
        set_already, ///< A job file or the command has it.
        by_default,  ///< It is in force without being set.
        absent,      ///< There is nothing that it could change.
    };

    [[nodiscard]] bool is_in_force() const { return state == State::set_already || state == State::by_default; }

    State state = State::needed;
    /// For a needed step: the edits, or else the setting to place by hand.
    std::vector<Edit> edits;
    LooseSetting loose;
    std::optional<Suggestion> suggestion;
    std::vector<std::string> cautions;
    /// What these edits risk, beyond what the remedy does.
    std::string hazard;
    /// Where the present value stands, and how it reads. The file is empty for the log's command.
    std::string file;
    std::size_t line = 0;
    std::string present;
    /// The script leaves the value open, so its next run may have another than the log's.
    bool is_open = false;
};

/// Whether a setting's value meets a demand: a value, or a comparison without its left side, as in ">= 1m", "1 to 64"
/// or "divides 1000".
bool meets(std::string_view value, std::string_view demand);

/// An action about to be planned.
struct Task {
    const Action& action;
    const Stack& stack;
    const Facts& facts;

    [[nodiscard]] const JobSetup& setup() const { return facts.setup(); }
    [[nodiscard]] std::string value() const { return facts.fill(action.value); }
    [[nodiscard]] bool is_enough(std::string_view present) const;
    /// A step in the state that the present value calls for, without edits. `text` is how the setting is typed.
    [[nodiscard]] Step judge(const std::optional<std::string>& present, std::string text) const;
};

Step plan(const Task& task);

/// Whether the job may have the action's value, or without one any value. Of several files or groups, one is enough.
bool may_be_set(const Task& task);
bool is_in_a_settings_file(const Task& task);

/// Adds an edit to a needed step, if there is a safe one.
void add_edit(Step& step, const jobfiles::JobFile& file, std::string_view old_value,
              std::optional<std::vector<jobfiles::TextEdit>> bytes);

Step plan_setting(const Task& task);
Step plan_variable(const Task& task);
Step plan_option(const Task& task);
Step plan_hint(const Task& task);
Step plan_lines(const Task& task);
Step plan_stripes(const Task& task);
Step plan_broadcast(const Task& task);
Step plan_lammps_split(const Task& task);
Step plan_lammps_dump(const Task& task);
Step plan_argument(const Task& task);
Step plan_source(const Task& task);
Step plan_script(const Task& task);
Step plan_fio(const Task& task);

// What one kind of action borrows from another.

/// How often a name stands in a text as a whole. One of `joiners` after it makes it the start of a longer name.
std::size_t count_mentions(std::string_view text, std::string_view name, std::string_view joiners = {});

struct FoundVariable {
    const jobfiles::JobFile* file;
    jobfiles::Variable variable;
};

/// The assignment that the program sees: in the script that launches it, in a file that the script names,
/// or without a launch in any script, csh included.
std::optional<FoundVariable> find_in_environment(const JobSetup& setup, std::string_view name);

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

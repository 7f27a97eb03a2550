#pragma once

#include <map>
#include <string>
#include <vector>

#include "advise/recommendation.h"
#include "advise/source/rewrite.h"
#include "base/expression.h"
#include "core/module.h"
#include "support/jobfiles/settings.h"

// docs/remedies.md describes every field here, under the name that it has in the files.
namespace iosage::advise {

enum class ActionKind {
    setting,
    variable,
    option,
    hint,
    lines,
    stripes,
    broadcast,
    lammps_split,
    lammps_dump,
    argument,
    source,
    script,
    fio
};

struct Indicator;

/// One setting of a remedy. Its texts may hold placeholders such as {nodes}.
struct Action {
    ActionKind kind = ActionKind::setting;
    /// The name to show.
    std::string key;
    std::map<jobfiles::Syntax, jobfiles::KeyPath> paths;
    /// The spellings of a command-line option, which overrides a setting.
    std::vector<std::string> options;
    /// The other programs that need the option, or the Python calls that take the argument.
    std::vector<std::string> of;
    std::vector<std::string> lines;
    /// The variable that holds a hint, if not the MPI library's.
    std::string carrier;
    /// The place of a Python argument that is given without its keyword, from 1.
    std::size_t position = 0;
    /// Ways to make the change in source code. The first that is safe is taken.
    std::vector<Rewrite> rewrites;

    std::string value;
    std::vector<std::string> enough;
    std::optional<std::string> default_value;
    bool remove = false;
    bool if_present = false;
    bool by_hand = false;
    /// A variable that every command of the script must see, not only the launch.
    bool whole_script = false;
    /// Any of these leaves a companion out.
    std::vector<Indicator> unless;
};

/// Something that the log or the job files can show. All its parts must hold; any one pattern of a part is enough.
struct Indicator {
    std::vector<Expression> when;
    std::optional<Action> has;
    /// Patterns for whole lines in lower case, and for the files to search.
    std::vector<std::string> text;
    std::vector<std::string> in;
    std::vector<std::string> words;
    std::vector<std::string> reads;
    std::vector<Indicator> with;
    std::vector<Indicator> without;
    /// For an indicator of `hazard_if`.
    std::string hazard;
};

/// The findings and files that a rule concerns.
struct RuleScope {
    std::vector<std::string> findings;
    std::vector<std::string> programs;
    std::vector<std::string> files;
    std::vector<std::string> except_files;
    std::vector<Expression> when;
};

struct Remedy {
    std::string id;
    RuleScope scope;
    std::string summary;
    ChangeClass change_class = ChangeClass::same_data;
    std::string effect;
    std::string hazard;
    std::string needs;
    std::string not_when;
    std::string confirm;
    std::string where;
    std::string unverified;
    /// The pattern may remain with the change made, so finding it made says nothing about the log's age.
    bool only_eases = false;
    bool has_same_results = false;
    /// A fact in the change's value, and the multiples of it that are worth a try.
    std::string searched;
    std::vector<double> factors;
    /// The first is the change itself; the others go with it.
    std::vector<Action> change;
    /// Settings that must all be in force.
    std::vector<Action> only_with;
    /// Other ways of making the same change.
    std::vector<Action> same_as;
    /// Any of these rules the remedy out.
    std::vector<Indicator> unless;
    /// Each of these brings a hazard of its own.
    std::vector<Indicator> hazard_if;
    /// Any of these lifts `hazard`.
    std::vector<Indicator> safe_if;
};

struct ByDesign {
    RuleScope scope;
    std::string reason;
};

/// Any one sign is enough. A stack without signs is always there.
struct Signs {
    std::vector<std::string> programs;
    std::vector<std::string> arguments;
    std::vector<std::string> files;
    ModuleSet modules;
    std::vector<std::string> job_files;
    std::vector<std::string> text;
};

/// The closer a setting is to the application, the sooner it is tried.
enum class Level { site, application, library, system, code };

/// An application, library or system with its remedies: knowledge/remedies/NAME.toml.
struct Stack {
    std::string title;
    Level level = Level::code;
    std::optional<Signs> signs;
    /// How its settings file is told from others: by name, or by what it holds.
    std::vector<std::string> settings_names;
    std::vector<std::string> settings_text;
    /// The letters of its options that take a value, which tells "-oFile" from a bundle of flags.
    std::string options_with_values;
    std::vector<ByDesign> by_design;
    std::vector<Remedy> remedies;
};

} // namespace iosage::advise

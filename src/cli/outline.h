#pragma once

#include "cli/command_line.h"

namespace iosage::cli {

/// The first is the default command.
std::vector<CommandEntry> all_commands();

/// The second word of `evaluate` may be left out. This adds it, by the options and the data.
std::vector<std::string> with_evaluate_subcommand(std::vector<std::string> words);

struct OptionOutline {
    /// "-o", "--output"; none for an argument.
    std::vector<std::string> names;
    /// "FILE"; empty for a flag.
    std::string value_name;
    std::string help;
    bool repeats = false;
};

struct CommandOutline {
    std::string name;
    std::string summary;
    std::vector<OptionOutline> arguments;
    std::vector<OptionOutline> options;
    /// Indented lines, which notes may follow.
    std::string examples;
    /// Its arguments are another program's command line.
    bool runs_program = false;
};

struct ProgramOutline {
    std::string version;
    std::string description;
    std::string examples;
    std::vector<CommandOutline> commands;
};

/// What the commands declare, from which the man pages and the shells' completions are made.
ProgramOutline outline_of(const std::vector<CommandEntry>& commands);

} // namespace iosage::cli

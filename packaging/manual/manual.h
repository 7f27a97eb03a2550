#pragma once

#include "cli/outline.h"

namespace iosage::manual {

using cli::CommandOutline;
using cli::OptionOutline;
using cli::ProgramOutline;

/// What a shell offers as the value of an option, or as an argument.
struct Values {
    std::vector<std::string> words;
    /// Several words may be joined by commas.
    bool is_list = false;
    bool takes_files = true;
    /// Of the files, only folders.
    bool needs_folder = false;
};

/// The words are those of a value name such as "A|B", or of a list that starts the help or follows its colon:
/// "text, json or csv (default: text)", "Try these: any, costly, or a pattern's name".
Values values_of(const OptionOutline& option);

/// A word that can follow `group`, which is "fleet", or empty for the program's name.
struct Subcommand {
    std::string word;
    std::string summary;
    bool is_group = false;
};
std::vector<Subcommand> subcommands_of(const ProgramOutline& program, const std::string& group);
/// With the empty one first.
std::vector<std::string> groups_of(const ProgramOutline& program);

/// "iosage-fleet-scan".
std::string page_name(const CommandOutline& command);
std::string man_page(const ProgramOutline& program);
std::string man_page(const ProgramOutline& program, const CommandOutline& command);

/// The declarations that the scripts of packaging/completions work from.
std::string bash_tables(const ProgramOutline& program);
std::string zsh_tables(const ProgramOutline& program);
std::string fish_tables(const ProgramOutline& program);

/// Puts a backslash before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special);

} // namespace iosage::manual

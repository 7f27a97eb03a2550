#include <fmt/format.h>

#include "base/text.h"
#include "manual.h"

namespace iosage::manual {
namespace {

/// One word for zsh.
std::string zsh_word(std::string_view text) {
    return fmt::format("\"{}\"", escaped(text, "\"$`\\"));
}

std::string fish_word(std::string_view text) {
    return fmt::format("'{}'", escaped(text, "'\\"));
}

std::string bash_values(const OptionOutline& option) {
    const Values values = values_of(option);
    const char* files = values.needs_folder ? "folders" : "files";
    return fmt::format("choices='{}' kind={}", join(values.words, " "),
                       values.takes_files ? files : (values.is_list ? "list" : "word"));
}

std::string zsh_values(const OptionOutline& option) {
    const Values values = values_of(option);
    const std::string words = join(values.words, " ");
    std::string action = values.needs_folder ? "_files -/" : "_files";
    if (!values.takes_files) {
        action = fmt::format(fmt::runtime(values.is_list ? "_sequence compadd - {}" : "({})"), words);
    } else if (!words.empty()) {
        action = fmt::format("{{_iosage_word_or_file {}}}", words);
    }
    return fmt::format(":{}:{}", option.value_name, action);
}

std::string zsh_specifications(const CommandOutline& command) {
    std::string text;
    for (const OptionOutline& option : command.options) {
        const std::string exclusion = option.repeats ? "*" : fmt::format("({})", join(option.names, " "));
        const bool is_flag = option.value_name.empty();
        for (const std::string& name : option.names) {
            const char* joint = name.starts_with("--") ? "=" : "+";
            text +=
                fmt::format("        {}\n",
                            zsh_word(fmt::format("{}{}{}[{}]{}", exclusion, name, is_flag ? "" : joint,
                                                 escaped(option.help, "[]:\\"), is_flag ? "" : zsh_values(option))));
        }
    }
    for (const OptionOutline& argument : command.arguments) {
        text += fmt::format("        {}\n", zsh_word((argument.repeats ? "*" : "") + zsh_values(argument)));
    }
    return text +
           (command.runs_program ? "        '(-)1:command:_command_names -e' '*::arguments:_iosage_program'\n" : "");
}

std::string fish_values(const OptionOutline& option) {
    const Values values = values_of(option);
    const std::string words = join(values.words, " ");
    if (values.needs_folder) {
        return " -f -a '(__fish_complete_directories)'";
    }
    if (!values.takes_files) {
        return fmt::format(fmt::runtime(values.is_list ? " -f -a '(__iosage_list {})'" : " -f -a '{}'"), words);
    }
    return words.empty() ? "" : fmt::format(" -a '{}'", words);
}

std::string fish_option(const OptionOutline& option) {
    std::string text;
    for (const std::string& name : option.names) {
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!option.value_name.empty()) {
        text += " -r" + fish_values(option);
    }
    return fmt::format("{} -d {}", text, fish_word(option.help));
}

} // namespace

std::string bash_tables(const ProgramOutline& program) {
    std::string subcommands;
    for (const std::string& group : groups_of(program)) {
        std::vector<std::string> words;
        for (const Subcommand& subcommand : subcommands_of(program, group)) {
            words.push_back(subcommand.word);
        }
        subcommands += fmt::format("    '{}') subcommands='{}' ;;\n", group, join(words, " "));
    }
    std::string options;
    std::string values;
    for (const CommandOutline& command : program.commands) {
        std::vector<std::string> names;
        for (const OptionOutline& option : command.options) {
            for (const std::string& name : option.names) {
                names.push_back(name);
                if (!option.value_name.empty()) {
                    values += fmt::format("    '{} {}') {} ;;\n", command.name, name, bash_values(option));
                }
            }
        }
        options += fmt::format("    '{}') options='{}' ;;\n", command.name, join(names, " "));
        if (command.runs_program) {
            values += fmt::format("    '{} ') choices='' kind=program ;;\n", command.name);
        } else if (!command.arguments.empty()) {
            values += fmt::format("    '{} ') {} ;;\n", command.name, bash_values(command.arguments.back()));
        }
    }
    const auto look_up = [](std::string_view name, const std::string& cases) {
        return fmt::format("_iosage_{}() {{\n    case $1 in\n{}    *) return 1 ;;\n    esac\n}}\n", name, cases);
    };
    return fmt::format("_iosage_default={}\n{}{}{}", program.commands.front().name, look_up("subcommands", subcommands),
                       look_up("options", options), look_up("values", values));
}

std::string zsh_tables(const ProgramOutline& program) {
    std::string text =
        fmt::format("local default={}\n_iosage_subcommands() {{\n    case $1 in\n", program.commands.front().name);
    for (const std::string& group : groups_of(program)) {
        text += fmt::format("    '{}') subcommands=(\n", group);
        for (const Subcommand& subcommand : subcommands_of(program, group)) {
            text += fmt::format("        {}\n", zsh_word(fmt::format("{}:{}", subcommand.word, subcommand.summary)));
        }
        text += "    ) ;;\n";
    }
    text += "    *) return 1 ;;\n    esac\n}\n_iosage_specifications() {\n    case $1 in\n";
    for (const CommandOutline& command : program.commands) {
        text += fmt::format("    '{}') specifications=(\n{}    ) ;;\n", command.name, zsh_specifications(command));
    }
    return text + "    *) return 1 ;;\n    esac\n}\n";
}

std::string fish_tables(const ProgramOutline& program) {
    std::string text = "set -g __iosage_commands";
    for (const CommandOutline& command : program.commands) {
        text += ' ' + fish_word(command.name);
    }
    text += '\n';
    for (const std::string& group : groups_of(program)) {
        for (const Subcommand& subcommand : subcommands_of(program, group)) {
            text += fmt::format("complete -c iosage -n '__iosage_after \"{}\"'{} -a {} -d {}\n", group,
                                group.empty() ? "" : " -f", subcommand.word, fish_word(subcommand.summary));
        }
    }
    for (const CommandOutline& command : program.commands) {
        const std::string start = fmt::format("complete -c iosage -n '__iosage_in \"{}\"'", command.name);
        std::vector<std::string> with_value;
        for (const OptionOutline& option : command.options) {
            text += fmt::format("{}{}\n", start, fish_option(option));
            with_value.insert(with_value.end(), option.names.begin(),
                              option.value_name.empty() ? option.names.begin() : option.names.end());
        }
        for (const OptionOutline& argument : command.arguments) {
            const std::string values = fish_values(argument);
            text += values.empty() ? "" : fmt::format("{}{}\n", start, values);
        }
        if (command.runs_program) {
            text += fmt::format("complete -c iosage -n '__iosage_is \"{}\"' -f -a '(__iosage_program {})'\n",
                                command.name, join(with_value, " "));
        }
    }
    return text;
}

} // namespace iosage::manual

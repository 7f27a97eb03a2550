#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.h"
#include "base/folders.h"
#include "base/output_file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "cli/outline.h"

namespace iosage::cli {
namespace {

constexpr const char* description =
    "IOSage finds the I/O bottlenecks of a job in its Darshan log, and says what they cost and what to change.";

constexpr const char* top_examples =
    R"(  iosage job.darshan                 diagnose a log (short for: iosage diagnose job.darshan)
  iosage --last                      find and diagnose your newest log
  iosage --job 3116902               the same, by the scheduler's job id
  iosage logs/ --format csv          a row for each log below a folder
  iosage run -- ./program            no log? trace the program, and diagnose it
  iosage cards access_granularity    learn about a pattern
  iosage diagnose --help             all the options of a command

Exit status: 0 done, 1 an input could not be read, 2 wrong usage, 3 --fail-on matched.)";

std::string list_commands(const std::vector<CommandEntry>& commands, std::string_view prefix) {
    std::string lines;
    for (const CommandEntry& command : commands) {
        if (std::string_view(command.name).starts_with(prefix)) {
            lines += fmt::format("  {:<18} {}\n", command.name, command.summary);
        }
    }
    return lines;
}

std::string group_mistake(const std::string& first, const std::string& second) {
    return second.empty() ? fmt::format("\"{}\" needs a second word", first)
                          : fmt::format("\"{} {}\" is no command", first, second);
}

/// A bare word that names no file was meant as a command.
void refuse_mistyped_command(const std::vector<CommandEntry>& commands, const std::string& word) {
    if (parse_unsigned(word) && !path_exists(word)) {
        throw usage_error(fmt::format("there is no file \"{}\"", word),
                          fmt::format("for a job id, use: iosage --job {}", word));
    }
    const bool is_bare = !word.empty() && std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
    if (!is_bare || path_exists(word)) {
        return;
    }
    const auto nearest =
        std::ranges::min_element(commands, {}, [&](const CommandEntry& one) { return edit_distance(word, one.name); });
    throw usage_error(fmt::format("\"{}\" is neither a command nor a file", word),
                      edit_distance(word, nearest->name) <= 2 ? fmt::format("did you mean: iosage {}", nearest->name)
                                                              : "iosage --help lists the commands");
}

OptionOutline outline_of(const CLI::Option& option) {
    OptionOutline outline;
    for (const std::string& name : option.get_snames()) {
        outline.names.push_back("-" + name);
    }
    for (const std::string& name : option.get_lnames()) {
        outline.names.push_back("--" + name);
    }
    if (option.get_items_expected_max() > 0) {
        outline.value_name = option.get_positional() ? option.get_name(true) : option.get_type_name();
    }
    outline.help = option.get_description();
    outline.repeats = option.get_items_expected_max() > 1;
    return outline;
}

} // namespace

void Command::flag(const std::string& names, bool& target, const std::string& help) {
    app_->add_flag(names, target, help);
}

void Command::option(const std::string& names, const std::string& value_name, const Setter& set,
                     const std::string& help) {
    app_->add_option_function<std::string>(names, set, help)->type_name(value_name)->take_last();
}

void Command::option(const std::string& names, const std::string& value_name, std::string& target,
                     const std::string& help) {
    option(names, value_name, [&target](const std::string& value) { target = value; }, help);
}

void Command::option(const std::string& names, const std::string& value_name, std::optional<std::string>& target,
                     const std::string& help) {
    option(names, value_name, [&target](const std::string& value) { target = value; }, help);
}

void Command::repeated(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
                       const std::string& help) {
    app_->add_option(names, target, help)->type_name(value_name)->allow_extra_args(false);
}

void Command::list(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
                   const std::string& help) {
    app_->add_option(names, target, help)->type_name(value_name);
}

void Command::arguments(const std::string& name, std::vector<std::string>& target, const std::string& help) {
    app_->add_option(name, target, help)->type_name("");
}

void Command::argument(const std::string& name, std::string& target, const std::string& help) {
    app_->add_option(name, target, help)->type_name("");
}

void Command::program(std::vector<std::string>& target) {
    program_ = &target;
    app_->prefix_command();
}

void Command::parse(std::vector<std::string> words) {
    std::vector<std::string> after_dashes;
    if (program_ != nullptr) {
        const auto dashes = std::find(words.begin(), words.end(), "--");
        after_dashes.assign(dashes, words.end());
        words.erase(dashes, words.end());
    }
    std::reverse(words.begin(), words.end());
    app_->parse(words);
    if (program_ == nullptr) {
        return;
    }
    *program_ = app_->remaining();
    if (!program_->empty() && program_->front().starts_with('-')) {
        throw CLI::ExtrasError({program_->front()});
    }
    // After the program's name, the dashes are its own.
    program_->insert(program_->end(), after_dashes.begin() + (program_->empty() && !after_dashes.empty() ? 1 : 0),
                     after_dashes.end());
}

std::string Command::help() const {
    // Newer versions of CLI11 would reflow the examples.
    std::string text = app_->help();
    text = fmt::format("{}\n\nExamples:\n{}\n", text.substr(0, text.find_last_not_of('\n') + 1), examples_);
    constexpr std::string_view options = "[OPTIONS]";
    return program_ == nullptr ? text : text.insert(text.find(options) + options.size(), " -- COMMAND...");
}

ProgramOutline outline_of(const std::vector<CommandEntry>& commands) {
    ProgramOutline program{IOSAGE_VERSION, description, top_examples, {}};
    for (const CommandEntry& entry : commands) {
        CLI::App app;
        Command command(app);
        const Action owner_of_targets = entry.declare(command);
        CommandOutline& outline = program.commands.emplace_back();
        outline.name = entry.name;
        outline.summary = entry.summary;
        outline.examples = command.examples() + '\n';
        outline.runs_program = command.runs_program();
        for (const CLI::Option* option : app.get_options()) {
            (option->get_positional() ? outline.arguments : outline.options).push_back(outline_of(*option));
        }
    }
    return program;
}

ExitStatus dispatch(const std::vector<CommandEntry>& commands, std::vector<std::string> words) {
    if (!words.empty() && words[0] == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }
    const std::string first = words.empty() ? "--help" : words[0];
    if (first == "--version" || first == "-V") {
        write_file("-", "iosage " IOSAGE_VERSION "\n");
        return ExitStatus::done;
    }
    if (first == "--help" || first == "-h") {
        const std::string help = fmt::format("{}\n\nUsage: iosage [COMMAND] [OPTIONS] INPUT...\n       iosage "
                                             "--version\n\nCommands:\n{}\nExamples:\n{}\n",
                                             description, list_commands(commands, ""), top_examples);
        if (words.empty()) {
            fmt::print(stderr, "{}", help);
            return ExitStatus::wrong_usage;
        }
        write_file("-", help);
        return ExitStatus::done;
    }
    const std::string group = list_commands(commands, first + ' ');
    const std::string second = words.size() > 1 ? words[1] : "";
    const std::string name = group.empty() ? first : first + ' ' + second;
    auto entry = std::ranges::find_if(commands, [&](const CommandEntry& command) { return command.name == name; });
    if (entry != commands.end()) {
        words.erase(words.begin(), words.begin() + (group.empty() ? 1 : 2));
    } else if (!group.empty() && (second == "--help" || second == "-h")) {
        write_file("-", fmt::format("Usage: iosage {} COMMAND [OPTIONS]\n\nCommands:\n{}", first, group));
        return ExitStatus::done;
    } else if (!group.empty() && !path_exists(first)) {
        throw usage_error(group_mistake(first, second), "use one of these:\n" + group.substr(0, group.size() - 1));
    } else {
        refuse_mistyped_command(commands, first);
        entry = commands.begin();
    }

    CLI::App app(entry->summary, fmt::format("iosage {}", entry->name));
    Command command(app);
    const Action action = entry->declare(command);
    try {
        command.parse(std::move(words));
    } catch (const CLI::CallForHelp&) {
        write_file("-", command.help());
        return ExitStatus::done;
    } catch (const CLI::ExtrasError&) {
        // CLI11's own message has the words in reverse.
        throw usage_error(command_without_secrets("this was not expected: " + join(app.remaining(), " ")),
                          fmt::format("iosage {} --help lists the options", entry->name));
    } catch (const CLI::ParseError& error) {
        throw usage_error(error.what(), fmt::format("iosage {} --help lists the options", entry->name));
    }
    return action();
}

} // namespace iosage::cli

#pragma once

#include "base/option_values.h"
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace iosage::cli {

/// `iosage run` returns its command's status, which may be none of these.
enum class ExitStatus : int { done = 0, failed = 1, wrong_usage = 2, matched = 3 };

/// A command's options. It wraps CLI11, whose header is too heavy for every command to include.
/// Values are handed to callbacks, which may throw a usage Error.
class Command {
public:
    using Setter = std::function<void(const std::string&)>;

    explicit Command(CLI::App& app) : app_(&app) {}

    void flag(const std::string& names, bool& target, const std::string& help);
    void option(const std::string& names, const std::string& value_name, const Setter& set, const std::string& help);
    void option(const std::string& names, const std::string& value_name, std::string& target, const std::string& help);
    void option(const std::string& names, const std::string& value_name, std::optional<std::string>& target,
                const std::string& help);
    /// These check the range, and convert to the type of the target, which may be an optional.
    template <class Target>
    void integer(const std::string& name, Target& target, std::int64_t lowest, std::int64_t highest,
                 const std::string& help) {
        option(
            name, "N",
            [=, &target](const std::string& text) { assign(target, integer_option(name, text, lowest, highest)); },
            help);
    }
    template <class Target>
    void number(const std::string& name, const std::string& value_name, Target& target, double lowest, double highest,
                const std::string& help) {
        option(
            name, value_name,
            [=, &target](const std::string& text) { assign(target, number_option(name, text, lowest, highest)); },
            help);
    }
    template <class Target> void size(const std::string& name, Target& target, const std::string& help) {
        option(name, "SIZE", [=, &target](const std::string& text) { assign(target, size_option(name, text)); }, help);
    }
    /// An option that may be given many times, each with one value.
    void repeated(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
                  const std::string& help);
    /// An option that takes all the words that follow it.
    void list(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
              const std::string& help);
    void arguments(const std::string& name, std::vector<std::string>& target, const std::string& help);
    void argument(const std::string& name, std::string& target, const std::string& help);
    /// Another program's command line: all from "--" on, or from the first word that is no option.
    void program(std::vector<std::string>& target);
    void examples(const std::string& text) { examples_ = text; }

    [[nodiscard]] const std::string& examples() const { return examples_; }
    [[nodiscard]] bool runs_program() const { return program_ != nullptr; }
    [[nodiscard]] std::string help() const;
    /// Throws CLI11's errors.
    void parse(std::vector<std::string> words);

private:
    template <class Target> static void assign(Target& target, auto value) { target = static_cast<Target>(value); }
    template <class Target> static void assign(std::optional<Target>& target, auto value) {
        assign(target.emplace(), value);
    }

    CLI::App* app_;
    std::string examples_;
    std::vector<std::string>* program_ = nullptr;
};

using Action = std::function<ExitStatus()>;

struct CommandEntry {
    const char* name;
    const char* summary;
    /// Declares the options, and returns what to do once they are parsed.
    Action (*declare)(Command&);
};

/// Parses the words after the program's name and runs the command; without one, the first.
ExitStatus dispatch(const std::vector<CommandEntry>& commands, std::vector<std::string> words);

} // namespace iosage::cli

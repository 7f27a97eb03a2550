#include "jobfiles/launch_options.h"

#include <array>

namespace iosage::jobfiles {
namespace {

/// An option of a launcher that sets a variable, as "NAME=value" or as "NAME value".
struct EnvironmentOption {
    std::string_view launcher;
    std::string_view option;
};

constexpr std::array<EnvironmentOption, 9> environment_options{{
    {"mpi", "-x"},
    {"mpi", "-genv"},
    {"mpi", "-env"},
    {"mpi", "--genv"},
    {"mpi", "--env"},
    {"aprun", "-e"},
    {"aprun", "--environment-override"},
    {"jsrun", "-E"},
    {"jsrun", "--env"},
}};

std::string_view launcher_named(std::string_view word) {
    const std::string_view name = base_name(word);
    if (name.starts_with("mpirun") || name.starts_with("mpiexec") || name == "orterun") {
        return "mpi";
    }
    return name == "env" || name == "srun" || name == "aprun" || name == "jsrun" ? name : std::string_view();
}

class LaunchReader {
public:
    LaunchReader(std::string_view text, std::span<const Word> words, std::string_view name)
        : text_(text), words_(words), name_(name) {}

    LaunchEffect read(std::span<const Word> assignments) {
        for (const Word& word : assignments) {
            bind_if_named(word, word.text, Binding::Origin::prefix, 0);
        }
        for (at_ = 0; at_ < words_.size(); ++at_) {
            if (const std::string_view launcher = launcher_named(words_[at_].text); !launcher.empty()) {
                launcher_ = launcher;
            } else if (launcher_ == "env") {
                read_env_argument();
            } else if (launcher_ == "srun") {
                read_export_list();
            } else {
                read_option();
            }
        }
        return std::move(effect_);
    }

private:
    [[nodiscard]] bool has_next() const { return at_ + 1 < words_.size(); }

    void bind_if_named(const Word& word, std::string_view assignment, Binding::Origin origin, std::size_t option_words) {
        if (assigned_name(assignment) == name_) {
            Binding binding = binding_in(text_, word, name_, origin);
            binding.option_words = option_words;
            effect_ = {std::move(binding)};
        }
    }

    void read_env_argument() {
        const std::string& word = words_[at_].text;
        if (word == "-u" && has_next()) {
            ++at_;
            effect_ = words_[at_].text == name_ ? LaunchEffect{.hides_variable = true} : effect_;
        } else if (word == "-i" || word == "-" || word == "--unset=" + std::string(name_)) {
            effect_ = {.hides_variable = true};
        } else if (!assigned_name(word).empty()) {
            bind_if_named(words_[at_], word, Binding::Origin::option, 0);
        } else if (!word.starts_with('-')) {
            launcher_ = "";
        }
    }

    void read_export_list() {
        constexpr std::string_view joined = "--export=";
        const bool is_apart = words_[at_].text == "--export" && has_next();
        if (!is_apart && !words_[at_].text.starts_with(joined)) {
            return;
        }
        at_ += is_apart ? 1 : 0;
        const Word& list = words_[at_];
        bool passes_variable = false;
        for (const std::string_view item : split(std::string_view(list.text).substr(is_apart ? 0 : joined.size()), ',')) {
            if (assigned_name(item) == name_) {
                bind_if_named(list, item, Binding::Origin::list, is_apart ? 1 : 0);
                return;
            }
            passes_variable = passes_variable || lower_case(item) == "all" || item == name_ || item.starts_with('$');
        }
        if (!passes_variable) {
            effect_ = {.hides_variable = true, .export_list = list};
        }
    }

    void read_option() {
        const std::string_view word = words_[at_].text;
        const std::string_view option = word.substr(0, word.find('='));
        if (std::none_of(environment_options.begin(), environment_options.end(), [&](const EnvironmentOption& known) {
                return known.launcher == launcher_ && known.option == option;
            })) {
            return;
        }
        if (option != word) {
            bind_if_named(words_[at_], word.substr(option.size() + 1), Binding::Origin::option, 0);
        } else if (has_next()) {
            ++at_;
            // "-x NAME" passes the shell's value on.
            if (words_[at_].text == name_ && option.ends_with("env") && launcher_ == "mpi" && has_next()) {
                bind_separate_value(words_[++at_]);
            } else {
                bind_if_named(words_[at_], words_[at_].text, Binding::Origin::option, 1);
            }
        }
    }

    void bind_separate_value(const Word& value) {
        effect_ = {Binding{.origin = Binding::Origin::option,
                           .value = value.text,
                           .exported = true,
                           .is_certain = true,
                           .is_export_certain = true,
                           .word = value,
                           .option_words = 2,
                           .value_begin = value.begin,
                           .value_end = value.end}};
    }

    std::string_view text_;
    std::span<const Word> words_;
    std::string_view name_;
    std::string_view launcher_;
    std::size_t at_ = 0;
    LaunchEffect effect_;
};

} // namespace

LaunchEffect launch_effect(std::string_view text, const ScriptCommand& command, std::string_view name) {
    return LaunchReader(text, command.words, name).read(command.assignments);
}

} // namespace iosage::jobfiles

#include <array>
#include <utility>

#include "support/jobfiles/bindings.h"
#include "support/jobfiles/script.h"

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
    return is_among(name, "env srun aprun jsrun") ? name : std::string_view();
}

/// Most options take a value, so an unknown one is taken to.
bool awaits_value(std::string_view word) {
    constexpr std::string_view flags =
        "-l -u -v -q -K -O -Q --label --unbuffered --verbose --quiet --exclusive --exact "
        "--overlap --overcommit --oversubscribe --kill-on-bad-exit --pty --tag-output "
        "--report-bindings --allow-run-as-root -genvall -envall";
    return word.starts_with('-') && !contains(word, "=") && !is_digit(word.back()) && !is_among(word, flags);
}

/// sbatch hands its list to srun in SLURM_EXPORT_ENV, which scripts that know it unset or change.
std::optional<Word> inherited_list(std::string_view text, const Script& script) {
    std::optional<Word> last;
    for (const DirectiveList& list : directive_lists(text, script)) {
        last = list.is_slurm ? list.word : last;
    }
    const auto is_all = [](std::string_view item) { return lower_case(item) == "all"; };
    const bool restricts =
        last && std::ranges::none_of(list_items(*last), is_all) && !contains(text, "SLURM_EXPORT_ENV");
    return restricts ? last : std::nullopt;
}

class LaunchReader {
public:
    LaunchReader(std::string_view text, std::span<const Word> words, std::string_view name,
                 std::optional<Word> inherited)
        : text_(text), words_(words), name_(name), inherited_(std::move(inherited)) {}

    LaunchEffect read(std::span<const Word> assignments) {
        for (const Word& word : assignments) {
            bind_if_named(word, word.text, Binding::Origin::prefix, 0);
        }
        for (at_ = 0; at_ < words_.size(); ++at_) {
            if (const std::string_view launcher = launcher_named(words_[at_].text); !launcher.empty()) {
                end_options();
                launcher_ = launcher;
            } else if (launcher_ == "env") {
                read_env_argument();
            } else if (words_[at_].text == ":") {
                // The options of another program of the same launch follow.
                launcher_ = launcher_.empty() ? ended_launcher_ : launcher_;
            } else if (!launcher_.empty() && at_program()) {
                end_options();
            } else if (launcher_ == "srun") {
                read_export_option();
            } else {
                read_option();
            }
        }
        end_options();
        return std::move(effect_);
    }

private:
    [[nodiscard]] bool has_next() const { return at_ + 1 < words_.size(); }

    /// What follows the program's name is its own, even if it looks like an option of the launcher.
    [[nodiscard]] bool at_program() const {
        const std::string& word = words_[at_].text;
        const bool may_be_options = word.starts_with('$') && !contains(word, "/");
        const bool is_second_value =
            at_ > 1 && words_[at_ - 2].text.starts_with('-') && words_[at_ - 2].text.ends_with("mca");
        return !word.starts_with('-') && !may_be_options && !is_second_value && !awaits_value(words_[at_ - 1].text);
    }

    void end_options() {
        if (launcher_ == "srun" && inherited_) {
            read_export_list(*inherited_, Binding::Origin::directive);
            inherited_.reset();
        }
        ended_launcher_ = std::exchange(launcher_, "");
    }

    void bind_if_named(const Word& word, std::string_view assignment, Binding::Origin origin,
                       std::size_t option_words) {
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

    void read_export_option() {
        const bool is_apart = words_[at_].text == "--export" && has_next();
        if (is_apart || words_[at_].text.starts_with("--export=")) {
            at_ += is_apart ? 1 : 0;
            read_export_list(words_[at_], Binding::Origin::list);
            inherited_.reset();
        }
    }

    void read_export_list(const Word& list, Binding::Origin origin) {
        bool passes_variable = false;
        for (const std::string_view item : list_items(list)) {
            if (assigned_name(item) == name_) {
                bind_if_named(list, item, origin, 0);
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
        // Open MPI's "--mca NAME value" outranks the variable OMPI_MCA_NAME.
        if (word.starts_with('-') && word.ends_with("mca") && at_ + 2 < words_.size() &&
            "OMPI_MCA_" + words_[at_ + 1].text == name_) {
            at_ += 2;
            bind_separate_value(words_[at_]);
            return;
        }
        if (std::ranges::none_of(environment_options, [&](const EnvironmentOption& known) {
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
    std::optional<Word> inherited_;
    std::string_view launcher_;
    std::string_view ended_launcher_;
    std::size_t at_ = 0;
    LaunchEffect effect_;
};

} // namespace

LaunchEffect launch_effect(std::string_view text, const Script& script, std::size_t index, std::string_view name) {
    const ScriptCommand& command = script.steps[index].command;
    return LaunchReader(text, command.words, name, inherited_list(text, script)).read(command.assignments);
}

} // namespace iosage::jobfiles

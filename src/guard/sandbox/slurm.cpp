#include <fmt/format.h>
#include <pwd.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "base/child_process.h"
#include "base/environment.h"
#include "base/folders.h"
#include "base/glob.h"
#include "base/output_file.h"
#include "base/text.h"
#include "guard/check/check.h"
#include "guard/check/marks.h"
#include "guard/sandbox/launchers.h"
#include "support/jobfiles/commands.h"
#include "trace/launch/kernel_files.h"

namespace iosage::sandbox {
namespace {

namespace fs = std::filesystem;
using guard::Field;

struct Option {
    /// A letter, or a long name as far as it was typed.
    std::string name;
    std::string value;
    /// The words that it takes up.
    std::size_t first = 0;
    std::size_t end = 0;

    [[nodiscard]] bool is(std::string_view letter, std::string_view long_name) const {
        return name == letter || (name.size() > 2 && long_name.starts_with(name));
    }
};

struct Options {
    std::vector<Option> list;
    /// The first word after them.
    std::size_t end = 0;

    [[nodiscard]] const Option* last(std::string_view letter, std::string_view name) const {
        const auto found =
            std::find_if(list.rbegin(), list.rend(), [&](const Option& one) { return one.is(letter, name); });
        return found == list.rend() ? nullptr : &*found;
    }
};

struct Grammar {
    std::string_view letters_with_value;
    /// Plug-ins add options. One that is not listed has the next word as its value, unless that passes this test.
    std::function<bool(const std::string&)> is_operand;
};

/// The long options whose value may look like a program or a file.
constexpr std::string_view names_with_value =
    "account bbf chdir clusters comment constraint container container-image container-mounts container-workdir epilog "
    "error exclude export export-file input job-name mpi nodefile nodelist output partition prolog qos reservation "
    "task-epilog task-prolog wckey wrap";

void read_long_option(const Words& words, const Grammar& grammar, Options& options) {
    const std::size_t at = options.end++;
    const std::size_t equals = words[at].find('=');
    Option option{words[at].substr(2, equals - 2), equals == std::string::npos ? "" : words[at].substr(equals + 1), at};
    if (equals == std::string::npos && options.end < words.size()) {
        const std::string& next = words[options.end];
        if (std::ranges::any_of(split_words(names_with_value), [&](auto name) { return option.is("", name); }) ||
            !(next.starts_with('-') || grammar.is_operand(next))) {
            option.value = words[options.end++];
        }
    }
    option.end = options.end;
    options.list.push_back(std::move(option));
}

void read_letters(const Words& words, const Grammar& grammar, Options& options) {
    const std::size_t at = options.end++;
    for (std::size_t index = 1; index < words[at].size(); ++index) {
        Option& option = options.list.emplace_back(Option{words[at].substr(index, 1), "", at});
        // These three have a value only within their own word.
        if (const bool needs_value = contains(grammar.letters_with_value, option.name);
            needs_value || contains("IkK", option.name)) {
            option.value = words[at].substr(index + 1);
            option.value =
                needs_value && option.value.empty() && options.end < words.size() ? words[options.end++] : option.value;
            return;
        }
    }
}

Options read_options(const Words& words, std::size_t first, const Grammar& grammar) {
    Options options{{}, first};
    while (options.end < words.size() && words[options.end].size() > 1 && words[options.end][0] == '-') {
        if (words[options.end] == "--") {
            ++options.end;
            break;
        }
        (words[options.end][1] == '-' ? read_long_option : read_letters)(words, grammar, options);
    }
    return options;
}

/// A file name pattern, with `value_of` each letter.
std::string expand(std::string_view pattern, const std::function<std::string(char)>& value_of) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const std::size_t letter = pattern.find_first_not_of("0123456789", at + 1);
        if (pattern[at] != '%' || letter == std::string_view::npos) {
            name += pattern[at];
            continue;
        }
        const std::string value = pattern[letter] == '%' ? "%" : value_of(pattern[letter]);
        // Slurm pads to no more digits.
        constexpr std::int64_t widest = 10;
        const auto width =
            parse_integer(value) ? parse_integer(pattern.substr(at + 1, letter - at - 1)).value_or(0) : 0;
        name += fmt::format("{:0>{}}", value, std::min(width, widest));
        at = letter;
    }
    return name;
}

std::string user_name() {
    const passwd* user = ::getpwuid(::getuid());
    return user == nullptr ? "" : user->pw_name;
}

std::string value_in_task(char letter) {
    const auto variable = [](const char* name, const std::string& otherwise = "") {
        return environment_variable(fmt::format("SLURM_{}", name)).value_or(otherwise);
    };
    const std::string job = variable("JOB_ID");
    const std::string step = variable("STEP_ID");
    const std::map<char, std::string> values{{'A', variable("ARRAY_JOB_ID", job)},
                                             {'a', variable("ARRAY_TASK_ID", "4294967294")},
                                             {'j', job},
                                             {'J', step.empty() ? job : job + '.' + step},
                                             {'n', variable("NODEID", "0")},
                                             {'N', environment_variable("SLURMD_NODENAME").value_or("")},
                                             {'s', step.empty() ? "batch" : step},
                                             {'t', variable("PROCID", "0")},
                                             {'u', user_name()},
                                             {'x', variable("JOB_NAME")}};
    return values.contains(letter) ? values.at(letter) : "";
}

bool may_write(const std::string& path, const guard::Policy& policy) {
    const int flags = O_WRONLY | O_CREAT | O_TRUNC;
    return guard::check(guard::Call::of(SYS_openat, AT_FDCWD, path.c_str(), flags), {policy}, true) != EACCES;
}

/// Slurm opens a log on the node that runs the task, whose own disk we cannot see from here.
bool is_on_other_disk(const std::string& log, const guard::Policy& policy) {
    const guard::Caller caller{policy};
    const std::string below_known_folder = log.substr(0, log.find('/', log.find('*')));
    return !policy.is_disposable(log.c_str()) &&
           guard::with_real_path(caller, {AT_FDCWD, below_known_folder.c_str()}, [&](const guard::RealPath& path) {
               return policy.own_folder_of(path.text()).empty() && guard::is_on_one_node(caller, path) ? -1 : 0;
           }) != 0;
}

/// Whether every file that a pattern may come to name is the job's to write. `job` is empty for one yet to start.
bool may_write_log(const std::string& pattern, const std::string& job, const std::string& name,
                   const guard::Policy& policy) {
    bool names_job = false;
    const std::string wildcards = expand(pattern, [&](char letter) -> std::string {
        const bool is_job = contains("jJA", {&letter, 1});
        names_job = names_job || is_job;
        if (letter == 'u' || (letter == 'x' && !name.empty())) {
            return letter == 'u' ? user_name() : name;
        }
        return is_job ? fmt::format("*{}*", job) : "*";
    });
    if (!names_job && is_on_other_disk(wildcards, policy)) {
        guard::record(policy, guard::Refusal::change, "slurm", wildcards);
        return false;
    }
    const bool is_unique = names_job && job.empty();
    if (is_unique || !contains(wildcards, "*")) {
        return is_unique || may_write(wildcards, policy);
    }
    return std::ranges::all_of(expand_glob(escape_glob(wildcards, "?[\\{")),
                               [&](const std::string& path) { return may_write(path, policy); });
}

/// The policy's fields for the logs of a job or a step; empty if one would replace a file.
std::optional<std::string> fields_for_logs(const Options& options, bool is_batch, const guard::Policy& policy) {
    const auto value_of = [&](const char* letter, const char* name, const char* variable) {
        const Option* option = options.last(letter, name);
        return option != nullptr ? option->value : environment_variable(variable).value_or("");
    };
    const std::string output = value_of("o", "output", is_batch ? "SBATCH_OUTPUT" : "SRUN_OUTPUT");
    const std::string error = value_of("e", "error", is_batch ? "SBATCH_ERROR" : "SRUN_ERROR");
    const std::string usual = options.last("a", "array") == nullptr ? "slurm-%j.out" : "slurm-%A_%a.out";
    const std::string job = is_batch ? "" : environment_variable("SLURM_JOB_ID").value_or("");
    const std::string name = value_of("J", "job-name", is_batch ? "SBATCH_JOB_NAME" : "SLURM_JOB_NAME");
    const fs::path folder = fs::current_path() / value_of("D", "chdir", is_batch ? "" : "SLURM_WORKING_DIR");
    std::string fields;
    for (const std::string& pattern : {output.empty() && is_batch ? usual : output, error}) {
        // srun writes a plain name itself, and has words for "all tasks" and "nowhere".
        if (is_batch ? pattern.empty() || pattern == "/dev/null" : !contains(pattern, "%")) {
            continue;
        }
        if (!may_write_log(folder / pattern, job, name, policy)) {
            return std::nullopt;
        }
        fields +=
            fmt::format("{}{}{}", guard::Policy::separator, static_cast<char>(Field::log), (folder / pattern).native());
    }
    return fields;
}

/// The comments above the first command, which hold the directives.
std::vector<std::string_view> header_of(std::string_view script) {
    std::vector<std::string_view> lines = split(script, '\n');
    lines.erase(
        std::ranges::find_if(lines, [](auto line) { return !trim(line).empty() && !trim(line).starts_with('#'); }),
        lines.end());
    return lines;
}

/// Later ones outrank earlier ones, and the command line outranks them all.
void prepend_directives(std::string_view script, const Grammar& grammar, Options& options) {
    std::vector<Option> directives;
    for (const std::string_view line : header_of(script)) {
        if (!line.starts_with("#SBATCH")) {
            continue;
        }
        for (const auto& command :
             jobfiles::read_commands({"", std::string(line.substr(1)), jobfiles::Syntax::shell})) {
            Words words(command.words.size());
            std::ranges::transform(command.words, words.begin(), &jobfiles::Word::text);
            std::ranges::copy(read_options(words, 1, grammar).list, std::back_inserter(directives));
        }
    }
    options.list.insert(options.list.begin(), directives.begin(), directives.end());
}

/// Writes a script with the same directives and name, which runs the real one through the helper.
std::string write_starter(const std::string& script, const std::string& name, Words start,
                          const guard::Policy& policy) {
    const std::vector<std::string_view> header = header_of(script);
    const std::string_view interpreter = trim(header.at(0).substr(2));
    const std::size_t blank = std::min(interpreter.find_first_of(" \t"), interpreter.size());
    start.emplace_back(interpreter.substr(0, blank));
    if (blank < interpreter.size()) {
        start.emplace_back(trim(interpreter.substr(blank)));
    }
    std::string folder = fmt::format("{}/batch-XXXXXX", policy[Field::state_folder]);
    fs::create_directory(::mkdtemp(folder.data()) == nullptr ? folder : folder + "/starter");
    write_file(start.emplace_back(folder + "/slurm_script"), script);
    const std::string starter = fmt::format("{}/starter/{}", folder, name);
    std::string text = "#!/bin/sh\n";
    for (const std::string_view line : std::span(header).subspan(1)) {
        text.append(line).push_back('\n');
    }
    write_file(starter, fmt::format("{}exec {} \"$@\"\n", text, jobfiles::shell_line(start)));
    return starter;
}

} // namespace

std::optional<Words> through_srun(Words words, const guard::Policy& policy) {
    const Grammar grammar{"ABbcCdDeFGiJLmMnNopqrStTwWx", [](const std::string& word) {
                              return contains(word, "/") || is_file(word) || !find_program(word).empty();
                          }};
    // A colon parts the components of a heterogeneous step.
    for (std::size_t first = 1; first < words.size();) {
        const Options options = read_options(words, first, grammar);
        for (const char* name : {"multi-prog", "bcast", "task-prolog", "task-epilog"}) {
            if (options.last("", name) != nullptr) {
                return refuse(policy, "srun",
                              fmt::format("with --{} it starts programs that the guard cannot wrap", name));
            }
        }
        const auto logs = fields_for_logs(options, false, policy);
        if (!logs) {
            return std::nullopt;
        }
        const auto command = words.begin() + static_cast<std::ptrdiff_t>(options.end);
        const Words helper = helper_words(policy, *logs);
        const auto rest =
            command == words.end() || *command == ":" ? command : words.insert(command, helper.begin(), helper.end());
        first = static_cast<std::size_t>(std::find(rest, words.end(), ":") - words.begin()) + 1;
    }
    return words;
}

std::optional<Words> through_sbatch(Words words, const guard::Policy& policy) {
    const Grammar grammar{"aABbcCdDeFGiJLmMnNopqStwx", is_file};
    Options options = read_options(words, 1, grammar);
    while (options.end < words.size() && words[options.end] == ":") {
        options.end = read_options(words, options.end + 1, grammar).end;
    }
    if (options.last("h", "help") != nullptr || options.last("V", "version") != nullptr) {
        return words;
    }
    const std::optional<Option> wrap =
        options.last("", "wrap") == nullptr ? std::nullopt : std::optional(*options.last("", "wrap"));
    const bool is_piped = !wrap && options.end == words.size();
    const std::string script = wrap       ? ""
                               : is_piped ? launch::read_to_end(STDIN_FILENO)
                                          : launch::read_kernel_file(words[options.end]);
    if (!wrap && !script.starts_with("#!")) {
        // sbatch says what is wrong with a file. Otherwise an option may have been taken for the script.
        return is_piped || is_file(words[options.end])
                   ? std::optional(words)
                   : refuse(policy, "sbatch", "its script cannot be found: " + words[options.end]);
    }
    prepend_directives(script, grammar, options);
    const auto logs = fields_for_logs(options, true, policy);
    if (!logs) {
        return std::nullopt;
    }
    Words start = helper_words(policy, *logs);
    if (wrap) {
        start.insert(start.end(), {"/bin/sh", "-c", wrap->value});
        words[wrap->end - 1] =
            fmt::format("{}exec {}", wrap->end - wrap->first == 1 ? "--wrap=" : "", jobfiles::shell_line(start));
    } else {
        std::string& path = is_piped ? words.emplace_back("sbatch") : words[options.end];
        path = write_starter(script, std::string(base_name(path)), std::move(start), policy);
    }
    return words;
}

std::optional<Words> through_sbcast(Words words, const guard::Policy& policy) {
    const Options options = read_options(words, 1, {"FjstT", is_file});
    if (words.size() < options.end + 2) {
        return words;
    }
    const std::string& last = words[options.end + 1];
    const std::string target =
        fs::absolute(last.ends_with('/') ? fs::path(last) / base_name(words[options.end]) : fs::path(last));
    // Without --force Slurm replaces nothing. With it, only a name of this job's is known to be new on every node.
    const bool is_forced = options.last("f", "force") != nullptr || environment_variable("SBCAST_FORCE");
    const std::string job = environment_variable("SLURM_JOB_ID").value_or("");
    if (is_forced && environment_variable("SLURM_JOB_NUM_NODES") != "1" && (job.empty() || !contains(target, job)) &&
        policy.own_folder_of(target).empty() && !policy.is_disposable(target.c_str())) {
        guard::record(policy, guard::Refusal::change, "sbcast", target);
        return std::nullopt;
    }
    return (!is_forced && is_file(target)) || may_write(target, policy) ? std::optional(words) : std::nullopt;
}

std::string field_for_pmix() {
    std::error_code missing;
    const fs::path folder = fs::canonical(environment_variable("PMIX_SERVER_TMPDIR").value_or(""), missing);
    // Other launchers name a folder that they share with the user, such as /tmp.
    return folder.filename() == expand("pmix.%J", value_in_task)
               ? fmt::format("{}{}{}", guard::Policy::separator, static_cast<char>(Field::own), folder.native())
               : "";
}

void mark_slurm_logs(const guard::Policy& policy) {
    const guard::Caller caller{policy};
    policy.any(Field::log, [&](std::string_view pattern) {
        const std::string log = expand(pattern, value_in_task);
        guard::with_real_path(caller, {AT_FDCWD, log.c_str()}, [&](const guard::RealPath& path) {
            const bool is_new = S_ISREG(path.status().st_mode) && policy.own_folder_of(path.text()).empty() &&
                                !policy.is_disposable(path.text().data());
            return is_new ? guard::set_mark(caller, path, guard::Mark::made) : 0;
        });
        return false;
    });
}

} // namespace iosage::sandbox

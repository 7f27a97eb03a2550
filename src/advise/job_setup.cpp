#include "advise/job_setup.h"

#include "advise/source/sources.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/glob.h"
#include "base/text.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;
using jobfiles::ScriptCommand;

constexpr std::array<std::string_view, 12> launchers{"foamjob", "srun",        "mpirun*",  "mpiexec*",
                                                     "aprun",   "jsrun",       "ibrun",    "lrun",
                                                     "flux",    "runparallel", "torchrun", "horovodrun"};
constexpr std::array<std::string_view, 11> wrappers{
    "env", "time", "exec", "nohup", "numactl", "timeout", "taskset", "apptainer", "singularity", "shifter", "$*"};

std::string program_name(const JobFile& script, const ScriptCommand& command, std::size_t word) {
    return lower_case(base_name(jobfiles::expand_word(script, command, command.words[word].text)));
}

bool runs_one_of(std::span<const std::string_view> patterns, std::string_view name) {
    name = name.substr(0, name.find(' '));
    return std::ranges::any_of(patterns, [&](auto pattern) { return matches_glob(pattern, name); });
}

/// How well a command fits the log's: 0 if it cannot be the launch.
std::size_t fit(const JobSetup& setup, const JobFile& script, const ScriptCommand& command, bool has_program) {
    if (command.words.empty()) {
        return 0;
    }
    const std::string first = program_name(script, command, 0);
    const bool by_launcher = runs_one_of(launchers, first);
    const bool is_wrapped =
        runs_one_of(wrappers, first) || (first == "runapplication" && contains(command.words.back().text, "$"));
    if (!has_program && !by_launcher && !is_wrapped && !command.words[0].text.starts_with("./")) {
        return 0;
    }
    std::size_t shared_words = 0;
    for (const jobfiles::Word& word : command.words) {
        const std::string text = jobfiles::expand_word(script, command, word.text);
        shared_words += std::ranges::count(setup.words, base_name(text), base_name) > 0 ? 1U : 0U;
    }
    // Naming the program outweighs any number of shared arguments.
    constexpr std::size_t program_weight = 1000;
    return (has_program ? program_weight : 0) + 2 * shared_words + (by_launcher ? 2 : 1);
}

void find_launch(JobSetup& setup) {
    // The log has the interpreter's own name, which a script seldom uses, and may leave out.
    const bool is_python = setup.program.starts_with("python");
    std::vector names{is_python ? std::string("python*") : setup.program};
    if (is_python && setup.words.size() > 1 && !setup.words[1].starts_with('-')) {
        names.push_back(lower_case(base_name(setup.words[1])));
    }
    std::size_t best = 0;
    for (const JobFile& script : setup.folder.files) {
        if (script.syntax != jobfiles::Syntax::shell) {
            continue;
        }
        const std::vector<ScriptCommand> commands = jobfiles::read_commands(script);
        for (std::size_t index = 0; index < commands.size(); ++index) {
            const auto word = find_program(script, commands[index], names);
            const std::size_t score = fit(setup, script, commands[index], word.has_value());
            if (score > best) {
                best = score;
                setup.launch = Launch{&script, commands, index, word};
                setup.rival_script.clear();
            } else if (score == best && setup.launch && setup.launch->script != &script) {
                setup.rival_script = script.path;
            }
        }
    }
}

/// The number after one of the prefixes, in a scheduler's directives.
std::optional<double> directive_number(const JobFile& script, std::initializer_list<std::string_view> prefixes) {
    for (const std::string_view line : split(script.text, '\n')) {
        if (!line.starts_with("#SBATCH") && !line.starts_with("#PBS") && !line.starts_with("#BSUB") &&
            !line.starts_with("#COBALT")) {
            continue;
        }
        const std::string_view options = line.substr(0, line.find('#', 1));
        for (const std::string_view prefix : prefixes) {
            // Only Slurm means a number by -N and -c.
            const std::size_t at = prefix.size() > 3 || line[1] == 'S' ? options.find(prefix) : std::string_view::npos;
            if (at == std::string_view::npos) {
                continue;
            }
            std::string_view rest = options.substr(at + prefix.size());
            rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t=")));
            const auto number = parse_integer(rest.substr(0, rest.find_first_not_of("0123456789")));
            if (number && *number > 0) {
                return static_cast<double>(*number);
            }
        }
    }
    return std::nullopt;
}

void count_nodes(JobSetup& setup, const Job& job) {
    const auto processes = static_cast<double>(job.processes);
    std::optional<double> nodes;
    std::optional<double> ranks_per_node = setup.site.ranks_per_node;
    if (setup.launch) {
        const JobFile& script = *setup.launch->script;
        nodes = directive_number(script, {" --nodes", " -N", "select=", "nodes=", " -nnodes"});
        const auto stated = directive_number(script, {" --ntasks-per-node", "mpiprocs=", "ppn="});
        ranks_per_node = stated ? stated : ranks_per_node;
        setup.cores_per_rank = directive_number(script, {" --cpus-per-task", " -c"});
        if (const auto cores = directive_number(script, {"ncpus="}); cores && stated && *cores >= *stated) {
            setup.cores_per_rank = std::floor(*cores / *stated);
        }
    }
    nodes = job.nodes.empty() ? nodes : static_cast<double>(job.nodes.size());
    setup.nodes =
        std::min(processes, nodes.value_or(std::ceil(processes / ranks_per_node.value_or(guessed_ranks_per_node))));
    setup.nodes_are_guessed = !nodes && !ranks_per_node && processes > 1;
}

/// By a word such as "openmpi/4.0.5", "openmpi-3.1" or "openmpi/gcc/4.0.3".
bool is_open_mpi_before_4_1(std::string_view word) {
    constexpr std::string_view name = "openmpi";
    const std::size_t at = word.find(name);
    const std::string_view rest = word.substr(at == std::string_view::npos ? word.size() : at + name.size());
    const std::string_view version = rest.size() > 1 && is_digit(rest[1]) ? rest.substr(1) : base_name(rest);
    return version.starts_with("1.") || version.starts_with("2.") || version.starts_with("3.") ||
           version.starts_with("4.0");
}

std::string find_mpi(JobSetup& setup) {
    std::string text;
    if (setup.launch) {
        for (const ScriptCommand& command : setup.launch->commands) {
            text += lower_case(setup.launch->script->text.substr(command.begin, command.end - command.begin)) + '\n';
        }
    }
    const auto mentions = [&](std::initializer_list<std::string_view> signs) {
        return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(text, sign); });
    };
    if (mentions({"cray-mpich", "prgenv-", "mpich_mpiio_", "aprun "})) {
        return "cray";
    }
    if (mentions({"openmpi", "open-mpi", "ompi_mca_", "--mca "})) {
        setup.uses_romio_on_lustre = std::ranges::any_of(split_words(text), is_open_mpi_before_4_1) &&
                                     !mentions({"io ompio", "io=ompio", "^romio"});
        // With ROMIO selected, its hints apply.
        return mentions({"^ompio", "romio3"}) && !mentions({"^romio"}) ? "mpich" : "open-mpi";
    }
    if (mentions({"mpich", "intel-mpi", "intelmpi", "impi/", "i_mpi_", "romio_hints"})) {
        return "mpich";
    }
    return setup.site.mpi.empty() ? "unknown" : setup.site.mpi;
}

} // namespace

std::span<const ScriptCommand> Launch::leading_commands() const {
    const std::size_t gap = jobfiles::insert_line_before(*script, command(), "").begin;
    std::size_t first = index;
    while (first > 0 && commands[first - 1].begin >= gap) {
        --first;
    }
    return std::span(commands).subspan(first, index - first);
}

const JobFile* JobFolder::find(std::string_view path) const {
    const auto found = std::ranges::find(files, path, &JobFile::path);
    return found == files.end() ? nullptr : &*found;
}

std::optional<std::size_t> find_program(const JobFile& script, const ScriptCommand& command,
                                        std::span<const std::string> lower_case_patterns) {
    for (std::size_t word = 0; word < command.words.size(); ++word) {
        const std::string name = program_name(script, command, word);
        if (matches_any(lower_case_patterns, name)) {
            return word;
        }
        if (word == 0 && !runs_one_of(launchers, name) && !runs_one_of(wrappers, name) && name != "runapplication") {
            break;
        }
    }
    return std::nullopt;
}

JobSetup::JobSetup(const Job& job, const JobFolder& job_folder, const Site& local_site)
    : folder(job_folder), site(local_site), program(lower_case(job.program())),
      parsed(std::make_shared<Sources>(job_folder)) {
    for (const std::string_view word : split_words(job.command)) {
        words.emplace_back(word);
    }
    find_launch(*this);
    count_nodes(*this, job);
    mpi = find_mpi(*this);
}

bool JobSetup::is_argument(const JobFile& file) const {
    const std::string_view name = base_name(file.path);
    const auto names_it = [&](std::string_view word) {
        const std::string_view last = base_name(word.substr(word.rfind('=') + 1));
        // Some programs take a case's name, and add the extension themselves.
        return !last.empty() && (last == name || last == name.substr(0, name.rfind('.')));
    };
    return (!words.empty() && std::any_of(words.begin() + 1, words.end(), names_it)) ||
           (launch && std::ranges::any_of(launch->command().words, [&](const auto& word) {
                return names_it(jobfiles::expand_word(*launch->script, launch->command(), word.text));
            }));
}

} // namespace iosage::advise

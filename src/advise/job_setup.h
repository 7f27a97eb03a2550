#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "advise/site.h"
#include "core/job.h"
#include "support/jobfiles/commands.h"

namespace iosage::advise {

/// The scripts, inputs and sources that a user supplied.
struct JobFolder {
    /// The folder that the files' paths count from.
    std::string root;
    std::vector<jobfiles::JobFile> files;
    /// What was left out, and why.
    std::vector<std::string> notes;

    [[nodiscard]] const jobfiles::JobFile* find(std::string_view path) const;
};

/// The command that starts the logged program.
struct Launch {
    const jobfiles::JobFile* script = nullptr;
    std::vector<jobfiles::ScriptCommand> commands;
    std::size_t index = 0;
    /// The word that names the program; empty if the command was only recognised by its launcher.
    std::optional<std::size_t> program_word;

    [[nodiscard]] const jobfiles::ScriptCommand& command() const { return commands[index]; }
    /// The commands that run between a line added before the launch and the launch, as in "cd run && srun".
    [[nodiscard]] std::span<const jobfiles::ScriptCommand> leading_commands() const;
};

class Sources;

/// How a job was started, as far as its log, its files and the site tell. It points into all three.
struct JobSetup {
    JobSetup(const Job& job, const JobFolder& job_folder, const Site& local_site);

    /// Whether the log's command or the launch has the file among its arguments.
    [[nodiscard]] bool is_argument(const jobfiles::JobFile& file) const;
    [[nodiscard]] bool is_launch(const jobfiles::JobFile& script, const jobfiles::ScriptCommand& command) const {
        return launch && launch->script == &script && launch->command().begin == command.begin;
    }

    [[nodiscard]] Sources& sources() const { return *parsed; }

    const JobFolder& folder;
    const Site& site;
    /// The log's command, and its program's name in lower case.
    std::vector<std::string> words;
    std::string program;
    std::optional<Launch> launch;
    /// Another script that fits the log as well as the chosen one.
    std::string rival_script;

    double nodes = 1;
    bool nodes_are_guessed = false;
    std::optional<double> cores_per_rank;
    /// mpich, cray, open-mpi or unknown.
    std::string mpi;
    /// Open MPI before 4.1 leaves Lustre to ROMIO.
    bool uses_romio_on_lustre = false;
    std::shared_ptr<Sources> parsed;
};

/// Logs do not count nodes. A larger guess gives fewer nodes, and so fewer stripes and aggregators.
inline constexpr double guessed_ranks_per_node = 64;

/// The word that names one of the programs, if the command runs it directly or through a launcher.
std::optional<std::size_t> find_program(const jobfiles::JobFile& script, const jobfiles::ScriptCommand& command,
                                        std::span<const std::string> lower_case_patterns);

} // namespace iosage::advise

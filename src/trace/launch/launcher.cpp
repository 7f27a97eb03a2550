#include "trace/launch/launcher.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "trace/launch/kernel_files.h"
#include "trace/preload/launcher.h"
#include "trace/preload/text.h"

namespace iosage::launch {
namespace {

/// MPICH's launcher tells its helpers, and not the ranks, where it listens.
std::string hydra_address() {
    for (std::int64_t process = ::getppid(); process > 1;) {
        const std::string line = read_kernel_file(fmt::format("/proc/{}/cmdline", process));
        const std::vector<std::string_view> words = split(line, '\0');
        const auto option = std::ranges::find_if(
            words, [](auto word) { return word == "--control-port" || word == "--upstream-port"; });
        if (words.end() - option > 1) {
            return std::string(option[1]);
        }
        const std::string status = read_kernel_file(fmt::format("/proc/{}/stat", process));
        const std::vector<std::string_view> after_name =
            split_words(std::string_view(status).substr(status.rfind(')') + 1));
        process = after_name.size() > 1 ? parse_integer(after_name[1]).value_or(0) : 0;
    }
    return "";
}

std::string launch_name() {
    // Hydra starts a step for each node on some systems, so its own mark must stand alone.
    std::string marks = hydra_address();
    for (const char* variable : {"TORCHELASTIC_RUN_ID", "PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID", "ALPS_APP_ID",
                                 "MASTER_PORT", "SLURM_STEP_ID"}) {
        marks = marks.empty() ? environment_variable(variable).value_or("") : marks;
    }
    return fmt::format("{:016x}", trace::hash_of(fmt::format("{} {}", scheduler_job().value_or(0), marks)));
}

bool is_launcher(std::string_view program) {
    const std::string_view name = base_name(program);
    return name.starts_with("mpirun") || name.starts_with("mpiexec") || is_among(name, "srun aprun jsrun torchrun");
}

} // namespace

std::optional<RankPlace> place_among_ranks(const std::vector<std::string>& command) {
    const auto number = [](const char* text) { return text == nullptr ? std::nullopt : parse_integer(text); };
    const trace::LauncherPlace told = trace::launcher_place();
    const auto rank = number(told.rank);
    const std::int64_t size = number(told.ranks).value_or(first_number_in({"SLURM_STEP_NUM_TASKS"}).value_or(0));
    // The shell of an interactive job has a rank too.
    if (!rank || size == 1 || is_launcher(command.at(0)) || (rank == 0 && ::isatty(STDIN_FILENO) == 1)) {
        return std::nullopt;
    }
    const auto here =
        first_number_in({"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"});
    return RankPlace{*rank, size, launch_name(), here ? *here < size : first_number_in({"SLURM_STEP_NUM_NODES"}) > 1};
}

std::optional<std::int64_t> scheduler_job() {
    return first_number_in({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "COBALT_JOBID"});
}

} // namespace iosage::launch

#include <alloca.h>
#include <sys/auxv.h>

#include <algorithm>

#include "trace/preload/kernel.h"
#include "trace/preload/launcher.h"
#include "trace/preload/trace_file.h"

namespace iosage::trace {
namespace {

/// Up to release 4, mpirun is a link to orterun. From 5 on, it runs prterun.
bool is_open_mpi_launcher() {
    const std::string_view name = program_invocation_short_name;
    if (!name.starts_with("mpirun") && !name.starts_with("mpiexec")) {
        return name == "orterun" || name == "prterun";
    }
    char path[1024];
    const long length = kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &path[0], sizeof path);
    return std::string_view(path, static_cast<std::size_t>(std::max(0L, length))).ends_with("/orterun");
}

} // namespace

void make_open_mpi_pass_on(int count, char** arguments) {
    const auto rules_out = [](std::string_view word) { return word == trace_variable || word == "mca_base_env_list"; };
    // Slurm passes on everything, and Open MPI refuses -x beside its own list of variables.
    if (!is_open_mpi_launcher() || count < 2 || std::getenv(trace_variable) == nullptr ||
        std::getenv("SLURM_JOB_ID") != nullptr || std::getenv("OMPI_MCA_mca_base_env_list") != nullptr ||
        std::any_of(arguments, arguments + count, rules_out)) {
        return;
    }
    const char* preload = std::getenv("LD_PRELOAD");
    // In a folder with a blank in its name, the library is found through the search path.
    const bool is_searched = preload != nullptr && std::string_view(preload).starts_with("libiosage");
    const char* const variables[] = {trace_variable, no_stacks_variable, budget_variable,
                                     "LD_PRELOAD",   "ASAN_OPTIONS",     is_searched ? "LD_LIBRARY_PATH" : ""};
    auto* const words = static_cast<const char**>(
        alloca((static_cast<std::size_t>(count) + 2 * std::size(variables) + 1) * sizeof(char*)));
    const char** end = words;
    *end++ = arguments[0];
    for (const char* variable : variables) {
        if (std::getenv(variable) != nullptr) {
            *end++ = "-x";
            *end++ = variable;
        }
    }
    std::copy(arguments + 1, arguments + count + 1, end);
    kernel(SYS_execve, ::getauxval(AT_EXECFN), words, environ);
}

} // namespace iosage::trace

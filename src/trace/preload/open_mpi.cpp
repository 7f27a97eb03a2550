#include <alloca.h>
#include <sys/auxv.h>

#include <algorithm>

#include "trace/preload/kernel.h"
#include "trace/preload/launcher.h"
#include "trace/preload/trace_file.h"

namespace iosage::trace {
namespace {

constexpr std::string_view own_list = "mca_base_env_list";

TracePath own_program() {
    char path[1024];
    const long length = kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &path[0], sizeof path);
    return TracePath() << std::string_view(path, static_cast<std::size_t>(std::max(0L, length)));
}

/// Up to release 4, mpirun is a link to orterun. From 5 on, it runs prterun.
bool is_open_mpi_launcher() {
    const std::string_view name = program_invocation_short_name;
    return name.starts_with("mpirun") || name.starts_with("mpiexec") ? own_program().view().ends_with("/orterun")
                                                                     : name == "orterun" || name == "prterun";
}

bool mentions_own_list(const char* folder, std::string_view name) {
    const BriefFile file((TracePath() << (folder == nullptr ? "" : folder) << name).c_str(), O_RDONLY | O_NONBLOCK);
    const long size = kernel(SYS_lseek, file.fd(), 0, SEEK_END);
    const long address = size > 0 ? kernel(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, file.fd(), 0) : -1;
    if (address < 0) {
        return false;
    }
    const auto* text = reinterpret_cast<const char*>(address); // NOLINT(performance-no-int-to-ptr)
    const bool is_there = std::search(text, text + size, own_list.begin(), own_list.end()) != text + size;
    kernel(SYS_munmap, address, size);
    return is_there;
}

/// Open MPI aborts if it gets -x beside its own list of variables, which any of its parameter files may set.
bool may_have_own_list(std::span<char*> arguments) {
    const auto names_files = [](std::string_view word) {
        return word.find(own_list) != std::string_view::npos || word.find("param_file") != std::string_view::npos ||
               word.find("envar_file") != std::string_view::npos;
    };
    const auto is_such_option = [&](std::string_view word) {
        return names_files(word) || word.ends_with("-tune") || word == "-am" || word == "--am";
    };
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (const std::string_view text = *variable; text.starts_with("OMPI_MCA_") && names_files(text)) {
            return true;
        }
    }
    const TracePath program = own_program();
    TracePath beside;
    beside << std::string_view(program.c_str(), program.view().rfind('/') + 1) << "..";
    const char* const prefixes[] = {beside.c_str(), std::getenv("OPAL_PREFIX"), ""};
    return std::ranges::any_of(arguments, is_such_option) ||
           mentions_own_list(std::getenv("HOME"), "/.openmpi/mca-params.conf") ||
           std::ranges::any_of(prefixes, [](const char* prefix) {
               return mentions_own_list(prefix, "/etc/openmpi-mca-params.conf") ||
                      mentions_own_list(prefix, "/etc/openmpi-mca-params-override.conf") ||
                      mentions_own_list(prefix, "/etc/openmpi/openmpi-mca-params.conf") ||
                      mentions_own_list(prefix, "/etc/openmpi/openmpi-mca-params-override.conf");
           });
}

} // namespace

void make_open_mpi_pass_on(int count, char** arguments) {
    const std::span given(arguments, static_cast<std::size_t>(count));
    const auto count_of = [&](std::string_view word) {
        return static_cast<std::size_t>(std::ranges::count(given, word));
    };
    // Slurm passes on everything.
    if (!is_open_mpi_launcher() || count < 2 || std::getenv(trace_variable) == nullptr ||
        std::getenv("SLURM_JOB_ID") != nullptr || count_of(trace_variable) > 0 || may_have_own_list(given)) {
        return;
    }
    const char* preload = std::getenv("LD_PRELOAD");
    // In a folder with a blank in its name, the library is found through the search path.
    const bool is_searched = preload != nullptr && std::string_view(preload).starts_with("libiosage");
    const char* const variables[] = {trace_variable, no_stacks_variable, budget_variable,
                                     "LD_PRELOAD",   "ASAN_OPTIONS",     is_searched ? "LD_LIBRARY_PATH" : ""};
    // A colon begins another program, with options of its own.
    const std::size_t most_words = given.size() + 2 * std::size(variables) * (count_of(":") + 1) + 1;
    auto* const words = static_cast<const char**>(alloca(most_words * sizeof(char*)));
    const char** end = words;
    for (char*& word : given) {
        *end++ = word;
        for (const char* variable : variables) {
            if ((&word == arguments || std::string_view(word) == ":") && std::getenv(variable) != nullptr) {
                *end++ = "-x";
                *end++ = variable;
            }
        }
    }
    *end = nullptr;
    kernel(SYS_execve, ::getauxval(AT_EXECFN), words, environ);
}

} // namespace iosage::trace

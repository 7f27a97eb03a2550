#pragma once

#include <cstdlib>

namespace iosage::trace {

/// What a launcher has told this process, as text. Each is null if none did.
struct LauncherPlace {
    const char* rank = nullptr;
    const char* ranks = nullptr;
};

inline LauncherPlace launcher_place() {
    // The innermost launcher first: mpirun may start its helpers with srun, and srun may start torchrun.
    struct Variable {
        const char* rank;
        const char* ranks;
        const char* also_required = nullptr;
    };
    constexpr Variable variables[] = {
        {"RANK", "WORLD_SIZE", "LOCAL_RANK"},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"PMI_ID", "PMI_SIZE", "PMI_PORT"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
        {"PALS_RANKID", "PMI_SIZE"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
        {"ALPS_APP_PE", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
    };
    for (const Variable& variable : variables) {
        const char* rank = std::getenv(variable.rank);
        if (rank != nullptr && (variable.also_required == nullptr || std::getenv(variable.also_required) != nullptr)) {
            return {rank, std::getenv(variable.ranks)};
        }
    }
    return {};
}

/// Over ssh, Open MPI passes on only the variables that it is told to. If this process is its launcher, this starts
/// it again with the options for ours.
void make_open_mpi_pass_on(int count, char** arguments);

} // namespace iosage::trace

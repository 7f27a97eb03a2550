#pragma once

#include <cstdlib>

namespace iosage::trace {

/// The rank that a launcher gave this process, as text; null if none did.
inline const char* launcher_rank() {
    // The innermost launcher first: mpirun may start its helpers with srun, and srun may start torchrun.
    struct Variable {
        const char* rank;
        const char* also_required;
    };
    constexpr Variable variables[] = {
        {"RANK", "LOCAL_RANK"},
        {"OMPI_COMM_WORLD_RANK", nullptr},
        {"PMI_RANK", nullptr},
        {"PMI_ID", "PMI_PORT"},
        {"MV2_COMM_WORLD_RANK", nullptr},
        {"PALS_RANKID", nullptr},
        {"PMIX_RANK", nullptr},
        {"FLUX_TASK_RANK", nullptr},
        {"ALPS_APP_PE", nullptr},
        {"SLURM_PROCID", "SLURM_STEP_ID"},
    };
    for (const Variable& variable : variables) {
        const char* rank = std::getenv(variable.rank);
        if (rank != nullptr && (variable.also_required == nullptr || std::getenv(variable.also_required) != nullptr)) {
            return rank;
        }
    }
    return nullptr;
}

} // namespace iosage::trace

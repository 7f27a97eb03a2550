#include <fmt/format.h>

#include <filesystem>

#include "base/output_file.h"
#include "scenarios/applications.h"

int main(int argc, char** argv) {
    using namespace iosage::scenarios;
    try {
        if (argc != 2 || argv[1][0] == '-') {
            fmt::print(stderr,
                       "usage: make_scenarios FOLDER\nWrites FOLDER/NAME/job.darshan for each constructed scenario.\n");
            return 2;
        }
        const std::vector<std::pair<const char*, Recorder (*)()>> scenarios{
            {"adios2-aggregators", adios2_aggregators},
            {"amrex-file-per-rank", amrex_file_per_rank},
            {"cray-hints", cray_hints},
            {"dlio-read-threads", dlio_read_threads},
            {"fio", fio},
            {"gfortran-buffer", gfortran_buffer},
            {"gromacs-checkpoints", gromacs_checkpoints},
            {"gromacs-healthy", gromacs_healthy},
            {"hdf5-sync", hdf5_sync},
            {"lammps-dump", lammps_dump},
            {"lammps-healthy", lammps_healthy},
            {"nek5000-healthy", nek5000_healthy},
            {"openfoam-uncollated", openfoam_uncollated},
            {"openpmd-already-fixed", openpmd_independent},
            {"openpmd-independent", openpmd_independent},
            {"python-imports", python_imports},
            {"pytorch-workers", pytorch_workers},
            {"romio-hints", romio_hints},
            {"shared-input-sbcast", shared_input},
            {"single-stripe", single_stripe},
            {"tfdata-buffer", tfdata_buffer},
            {"wrf-already-fixed", wrf_restart},
            {"wrf-history", wrf_history},
            {"wrf-restart", wrf_restart},
        };
        for (const auto& [name, construct] : scenarios) {
            const std::filesystem::path folder = std::filesystem::path(argv[1]) / name;
            std::filesystem::create_directories(folder);
            iosage::write_file(folder / "job.darshan", construct().log());
        }
        return 0;
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "error: %s\n", error.what()));
        return 1;
    }
}

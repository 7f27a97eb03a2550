#pragma once

#include "scenarios/recorder.h"

// Each function follows the job files of its folder in scenarios.
namespace iosage::scenarios {

// wrf.cpp
Recorder wrf_restart();
Recorder wrf_history();

// molecular_dynamics.cpp
Recorder lammps_dump();
Recorder lammps_healthy();
Recorder gromacs_checkpoints();
Recorder gromacs_healthy();

// fluid_dynamics.cpp
Recorder nek5000_healthy();
Recorder openfoam_uncollated();
Recorder amrex_file_per_rank();

// shared_files.cpp
Recorder openpmd_independent();
Recorder single_stripe();
Recorder adios2_aggregators();
Recorder romio_hints();
Recorder cray_hints();
Recorder hdf5_sync();
Recorder shared_input();

// python.cpp
Recorder python_imports();
Recorder dlio_read_threads();
Recorder pytorch_workers();
Recorder tfdata_buffer();

// small_writes.cpp
Recorder gfortran_buffer();
Recorder fio();

} // namespace iosage::scenarios

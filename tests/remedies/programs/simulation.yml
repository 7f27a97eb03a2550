# Simulation codes and I/O libraries that Debian lacks, or has in a release older than their remedies need.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - adios2=*=mpi_mpich*
  - amrex
  - h5py=*=mpi_mpich*
  - hdf5>=1.14
  - libpnetcdf>=1.14=mpi_mpich*
  - openfoam
  # openPMD-api is built against these.
  - nlohmann_json
  - toml11

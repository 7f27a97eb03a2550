# Everything that building and testing need, for machines without root. scripts/setup installs it.
name: iosage
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cmake>=3.22
  - ninja
  - ccache
  - libdeflate
  - sqlite
  - libarchive
  - isa-l
  - zlib
  - bzip2
  - cli11
  - fmt
  - tomlplusplus
  - nlohmann_json
  - libxgboost=*=cpu*
  - libcurl
  - elfutils
  - mpich
  - python
  - strace
  - fio
  - libparquet
  - cpp-httplib
  - pkg-config
  - patch
  - gtest
  - gmock
  - rapidcheck
  - simdjson
  - xz

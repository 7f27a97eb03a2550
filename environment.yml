# Everything that building and testing need, for machines without root. scripts/setup installs it.
name: iosage
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  # What is built here then runs on any glibc from that of RHEL 8 on.
  - sysroot_linux-64=2.28
  - cmake>=3.22
  - ninja
  - ccache
  - libdeflate
  - sqlite>=3.40
  - libarchive=*=lgpl*
  - isa-l
  - icu
  - libutf8proc
  - howardhinnant_date
  - zlib
  - bzip2
  - cli11
  - fmt
  - tomlplusplus
  - nlohmann_json
  - tsl_robin_map
  - pugixml
  - yaml
  - libxgboost=*=cpu*
  - libcurl
  - nettle
  - elfutils
  - mpich
  - python
  - strace
  - fio
  - libparquet
  - cpp-httplib
  - pkg-config
  - patch
  - patchelf
  - gtest
  - gmock
  - rapidcheck
  - simdjson
  - xz

#!/bin/sh
set -e
g++ -std=c++17 -g -o openpmd_mesh "$CHECKOUT"/tests/remedies/jobs/mesh.cc -I"$CONDA_PREFIX"/include \
    -L"$CONDA_PREFIX"/lib -Wl,-rpath,"$CONDA_PREFIX"/lib -lopenPMD -lmpi

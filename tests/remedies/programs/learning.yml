# Apart from simulation.yml, as TensorFlow would replace its parallel h5py with a serial one.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=*=cpu_generic*
  # DLIO needs these.
  - hydra-core
  - mpi4py
  - mpich
  - pandas
  - pillow
  - psutil
  - pip
  - pip:
      - tensorflow-cpu
      - venv-pack

project: numba-cuda
names: numba-cuda
known_to: 0.30
undeclared:
  # It uses numpy.row_stack.
  numpy<2.5: ..0.31

# From the wheels' own requirements. The extras take any NVVM of their major version.
releases:
  - {versions: ..0.15, python: 3.9..3.14, cuda: 12.0, toolkit: 12..13}
  - {versions: 0.15..0.24, python: 3.10..3.14, cuda: 12.0, extra: cu12, held_by: nvidia-cuda-nvcc-cu12}
  - {versions: 0.19..0.24, python: 3.10..3.14, cuda: 13.0, extra: cu13, held_by: nvidia-nvvm}
  - {versions: 0.24.., python: 3.10..3.15, cuda: 12.0, extra: cu12, held_by: cuda-toolkit}
  - {versions: 0.24.., python: 3.10..3.15, cuda: 13.0, extra: cu13, held_by: cuda-toolkit}

additions:
  - versions: ..0.15
    packages:
      cuda-nvcc-impl: Numba compiles with its NVVM and libdevice
      cuda-nvrtc: Numba compiles CUDA C sources with it

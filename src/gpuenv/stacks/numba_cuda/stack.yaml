title: numba-cuda
package: numba-cuda
only_when_asked: true
loads_ptx: true

# From its installation guide. Early packages depend on none of these, and Numba would take the host's toolkit.
additions:
  - versions: ..0.31
    limits:
      numpy<2.5: numba-cuda uses numpy.row_stack, which NumPy 2.5 removed
  - cuda: 12..
    packages:
      cuda-nvcc-impl: Numba compiles with its NVVM and libdevice
      cuda-nvrtc: Numba compiles CUDA C sources with it
  - cuda: ..12
    packages:
      cudatoolkit: Numba compiles with its NVVM and libdevice

rules:
  - cause: libdevice-missing
    weight: 88
    match: libNVVM (cannot be found|is not available)|Missing libdevice file
    message: Numba found no NVVM or no libdevice to compile kernels with.
    fix: Install `cuda-nvcc-impl` and `cuda-nvrtc` with conda, or numba-cuda with its extra, as in numba-cuda[cu12].
  - cause: gpu-arch-unsupported
    weight: 88
    match: GPU compute capability \d+\.\d is not supported \(requires
harmless:
  - match: will likely result in GPU under-utilization due to low occupancy
    why: The kernel ran on the GPU, with fewer blocks than would fill it.

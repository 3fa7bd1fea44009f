title: CuPy
packages: [cupy, cupy-core]
projects: cupy(-cuda\d+x?)?
module: cupy
checks: [matmul, jit]
libraries: [cublas, nvrtc]
variables:
  # In the probe's scratch folder: a kernel from the user's cache would show nothing about the compiler.
  CUPY_CACHE_DIR: kernels
  CUPY_TF32: "0"

title: Triton
packages: [triton]
projects: triton
module: triton
checks: [jit]
incidental: true
# PyTorch works without it, on GPUs that it does not serve and on machines with no C compiler.
comes_with: [pytorch]
variables:
  # In the probe's scratch folder: a kernel from the user's cache would show nothing about the compiler.
  TRITON_CACHE_DIR: kernels

title: PyTorch
packages: [pytorch]
projects: torch
module: torch
checks: [matmul, conv, jit]
variables:
  # A kernel from the user's cache would show nothing about the compiler.
  USE_PYTORCH_KERNEL_CACHE: "0"

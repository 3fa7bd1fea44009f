title: numba-cuda
packages: [numba-cuda]
projects: numba-cuda
module: numba_cuda
checks: [jit]
incidental: true

title: JAX
packages: [jax]
projects: jax|jaxlib|jax-cuda\d+-(plugin|pjrt)
module: jax
checks: [matmul, conv, jit]
libraries: [cudart, cublas, cudnn]
variables:
  XLA_PYTHON_CLIENT_PREALLOCATE: "false"
  # A kernel from the user's cache would show nothing about the compiler.
  JAX_ENABLE_COMPILATION_CACHE: "false"

select_gpu: see that `jax.devices()` lists the GPU, and that the program sets no other platform or default device
cpu_switches:
  JAX_PLATFORMS: [cpu]
  JAX_PLATFORM_NAME: [cpu]

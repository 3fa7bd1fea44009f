rules:
  - cause: libdevice-missing
    weight: 84
    match: "RuntimeError: Cannot find (ptxas|cuobjdump|nvdisasm)"
    message: Triton found no ptxas, or another of the tools that it compiles with.
    fix: Activate the environment, so that they are on PATH, or install `cuda-nvcc-tools` and `cuda-cuobjdump`.

select_gpu: compile the function with `@cuda.jit`, and launch it
cpu_switches:
  NUMBA_ENABLE_CUDASIM: ["1"]

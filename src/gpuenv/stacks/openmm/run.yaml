select_gpu: give the Simulation the platform "CUDA"; the OpenCL platform is not counted
cpu_switches:
  OPENMM_DEFAULT_PLATFORM: [cpu, reference]

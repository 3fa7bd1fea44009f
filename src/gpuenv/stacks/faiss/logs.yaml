rules:
  - cause: cpu-build
    weight: 90
    match: module faiss(\.\w+)? has no attribute (StandardGpuResources|Gpu\w+|index_cpu_to_gpu)
    message: This Faiss was built without CUDA.
    fix: Uninstall `faiss-cpu`, which overwrites a CUDA build, and install one; `gpuenv plan faiss` shows it.
  - cause: out-of-memory
    weight: 76
    match: "StandardGpuResources: alloc fail"
  - cause: no-device-visible
    weight: 62
    match: "getNumDevices\\(\\) failed: Invalid GPU device \\d"
    message: Faiss was asked for a GPU that it does not see.
harmless:
  - match: Could not load library with AVX\w+ support due to:( ModuleNotFoundError\(No module named faiss\.\w+\))?
    why: Faiss tries its builds for newer CPUs first, and then takes the plain one.

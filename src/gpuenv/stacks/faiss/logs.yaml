package_facts: [cpu-faiss, gpu-faiss]
facts:
  cpu-faiss: faiss-cpu (==)? \d\.\d
  gpu-faiss: faiss-gpu(-cu\d\d)? (==)? \d\.\d
rules:
  - cause: cpu-build
    weight: 90
    match: &no-gpu-api module faiss(\.\w+)? has no attribute (StandardGpuResources|Gpu\w+|index_cpu_to_gpu)
    message: This Faiss was built without CUDA.
    fix: Uninstall `faiss-cpu`, which overwrites a CUDA build, and install one; `gpuenv plan faiss` shows it.
  - cause: package-clash
    weight: 92
    match: *no-gpu-api
    given: [cpu-faiss, gpu-faiss]
    message: faiss-cpu and faiss-gpu share one folder, and the files there are the CPU package's.
    fix: "`gpuenv fix {env}` keeps the CUDA one. By hand, uninstall both, then install only that."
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

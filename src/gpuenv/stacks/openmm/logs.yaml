rules:
  - cause: cpu-build
    weight: 66
    match: There is no registered Platform called CUDA
    message: OpenMM has no CUDA platform. It was built without one, or the plug-in did not load.
    fix: Run `gpuenv check`, which says which. From PyPI, CUDA comes only with an extra, as in openmm[cuda12].
  - cause: no-device-visible
    weight: 66
    match: No compatible CUDA device is available
    message: OpenMM could open no GPU. None is visible, or each takes one process at a time and has one.

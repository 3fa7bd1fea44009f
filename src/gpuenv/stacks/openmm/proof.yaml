title: OpenMM
packages: [openmm]
projects: openmm(-cuda-\d+)?
module: openmm
checks: [forces, jit]
libraries: [nvrtc, cufft]
incidental: true
variables:
  # The probe's scratch folder: a kernel from the user's cache would show nothing about the compiler.
  OPENMM_CACHE_DIR: .

project: cupy
names: cupy-cuda\d+x?
known_to: 14.3

# From CuPy's installation guide at each release. From 14 on, the ctk extra brings CUDA.
releases:
  - {versions: ..11, python: 3.6..3.11, cuda: 11.7, toolkit: 8.0..11.8, project: cupy-cuda117, tags: 80 90 91 92 100 101 102 110 111 112 113 114 115 116}
  - {versions: 11..13, python: 3.7..3.12, cuda: 10.2, toolkit: 10.2..11, project: cupy-cuda102, tags: 110 111}
  - {versions: 11..13, python: 3.7..3.13, cuda: 11.8, toolkit: 11.2..12, project: cupy-cuda11x}
  - {versions: 11.5..13, python: 3.7..3.13, cuda: 12.2, toolkit: 12..13, project: cupy-cuda12x}
  - {versions: 13..14, python: 3.9..3.14, cuda: 11.8, toolkit: 11.2..12, project: cupy-cuda11x}
  - {versions: 13..14, python: 3.9..3.14, cuda: 12.9, toolkit: 12..13, project: cupy-cuda12x}
  - {versions: 13.6..14, python: 3.9..3.14, cuda: 13.0, toolkit: 13..14, project: cupy-cuda13x}
  - {versions: 14.., python: 3.10..3.15, cuda: 12.9, extra: ctk, project: cupy-cuda12x}
  - {versions: 14.., python: 3.10..3.15, cuda: 13.0, extra: ctk, project: cupy-cuda13x, held_by: cuda-toolkit}

kernels:
  - {versions: ..13, cuda: 12..13, sass: 50 52 60 61 70 75 80 86 89 90, ptx: 90}

additions:
  - versions: ..14
    cuda: 12..
    packages:
      cuda-libraries: CuPy's wheel loads cuBLAS, NVRTC and their kin
      cuda-cudart-dev: CuPy compiles its kernels with CUDA's headers
  - versions: ..14
    cuda: 12..
    platform: linux64
    variables:
      - {name: CUDA_PATH, value: "{prefix}/targets/x86_64-linux"}
  - versions: ..14
    cuda: ..12
    platform: linux
    variables:
      - {name: CUDA_PATH, value: "{prefix}"}

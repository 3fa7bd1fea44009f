project: faiss-gpu
names: faiss-gpu(-cu\d+)?
separate_projects: true
known_to: 1.15
undeclared:
  numpy<2: ..1.8
gaps:
  - platform: not linux64
    reason: Faiss has CUDA wheels only for Linux on x86-64.
    fix: take conda-forge's build.

# Read from the wheels. They hold their CUDA, or depend on NVIDIA's wheels of it.
releases:
  - {versions: ..1.8, python: 3.6..3.11, cuda: 10.0}
  - {versions: 1.8..1.9, python: 3.8..3.13, cuda: 12.1, project: faiss-gpu-cu12}
  - {versions: 1.9..1.13, python: 3.9..3.13, cuda: 12.1, project: faiss-gpu-cu12}
  - {versions: 1.13..1.14.2, python: 3.10..3.14, cuda: 12.1, project: faiss-gpu-cu12}
  - {versions: 1.8..1.13, python: 3.9..3.13, cuda: 11.8, project: faiss-gpu-cu11}
  - {versions: 1.13..1.14.2, python: 3.10..3.14, cuda: 11.8, project: faiss-gpu-cu11}
  - {versions: 1.14.2.., python: 3.10..3.15, cuda: 12.6}

kernels:
  - {versions: ..1.8, sass: 30 35 50 60 61 70 75, ptx: 75}
  - {versions: ..1.9, sass: 60 70 80 90}
  - {versions: ..1.14.2, sass: 70 80}
  - {sass: 70 75 80 86 89 90, ptx: 90}

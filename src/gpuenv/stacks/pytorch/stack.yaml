title: PyTorch
package: pytorch
gpu_names: [pytorch-gpu]
cpu_names: [pytorch-cpu, cpuonly]
cuda_names: [pytorch-cuda]
companions: [torchvision, torchaudio]
has_cpu_builds: true
cuda_builds: cuda{cuda}*
floor: 1.12
known_to: 2.13

# From the history of conda-forge's pytorch-cpu-feedstock.
kernels:
  - {versions: ..1.6, cuda: ..11, sass: 35 50 60 70 75, ptx: 50}
  - {versions: 1.6.., cuda: ..10, sass: 35 50 60 61 70, ptx: 50}
  - {versions: 1.6.., cuda: 10..11, sass: 35 50 60 61 70 75, ptx: 50}
  - {versions: 1.6.., cuda: 11.0..11.1, sass: 35 50 60 61 70 75 80, ptx: 50}
  - {versions: 1.6.., cuda: 11.1..11.8, sass: 35 50 60 61 70 75 80 86, ptx: 50}
  - {cuda: 11.8..12, sass: 35 50 60 61 70 75 80 86 89, ptx: 89}
  - {versions: ..2.7.1, cuda: 12..13, sass: 50 60 61 70 75 80 86 89 90, ptx: 90}
  - {cuda: 12..12.8, sass: 50 60 61 70 75 80 86 89 90, ptx: 90}
  - {cuda: 12.8..13, sass: 50 60 70 75 80 86 90 100 120, ptx: 120}
  - {cuda: 13..14, sass: 75 80 86 90 100 110 120, ptx: 120}

ceilings:
  - {versions: ..1.7, cuda: 10.2}
  - {versions: ..2.0, cuda: 11.7}
  - {versions: ..2.6, cuda: 12.6}

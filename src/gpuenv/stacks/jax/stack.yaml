title: JAX
package: jaxlib
names: [jax]
has_cpu_builds: true
cuda_builds: cuda{cuda}*
only_on: {osx-64: jax-metal}
floor: 0.4.14
known_to: 0.10

# From the history of conda-forge's jaxlib-feedstock.
kernels:
  - {cuda: ..11, sass: 35 50 60 62 70 72 75, ptx: 75}
  - {cuda: 11.0..11.1, sass: 35 50 60 62 70 72 75 80, ptx: 80}
  - {cuda: 11.1..11.8, sass: 35 50 60 62 70 72 75 80 86, ptx: 86}
  - {cuda: 11.8..12, sass: 35 50 60 62 70 72 75 80 86 87 89 90, ptx: 90}
  - {versions: ..0.6.2, cuda: 12..13, sass: 60 70 75 80 86 89 90, ptx: 90}
  - {cuda: 12..12.8, sass: 60 70 75 80 86 89 90, ptx: 90}
  - {cuda: 12.8..13, sass: 60 70 75 80 86 89 90 100 120, ptx: 120}
  - {cuda: 13..14, sass: 75 80 86 89 90 100 110 120, ptx: 120}

ceilings:
  - {versions: ..0.4, cuda: 11.8}

gaps:
  - platform: osx
    reason: JAX has no CUDA build for macOS.
    fix: use Linux on that machine.
  - platform: win
    reason: JAX has no CUDA build for native Windows.
    fix: create the environment inside WSL2.

additions:
  - platform: linux
    variables:
      - {name: CUDA_HOME, value: "{prefix}"}
      # First, so that a directory in the user's own flags wins.
      - {name: XLA_FLAGS, value: '--xla_gpu_cuda_data_dir="{prefix}"', mode: prepend}
  - cuda: 12..
    packages:
      cuda-nvcc-tools: XLA runs ptxas and reads libdevice when it compiles
  - cuda: 11..12
    platform: linux
    wheel_files:
      - requirement: nvidia-cuda-nvcc-cu11==11.8.89
        reason: XLA needs ptxas and libdevice, which cudatoolkit 11 lacks or hides
        files:
          nvidia/cuda_nvcc/bin/ptxas: bin/ptxas
          nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc: nvvm/libdevice/libdevice.10.bc

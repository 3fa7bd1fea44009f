title: TensorFlow
package: tensorflow
names: [tensorflow-base, keras-gpu]
# The metapackage can lag years behind the CUDA builds, so it is read as a wish for one.
gpu_names: [tensorflow-gpu]
cpu_names: [tensorflow-cpu, tensorflow-mkl, tensorflow-eigen]
has_cpu_builds: true
cuda_builds: cuda{cuda}*
only_on: {win-64: tensorflow-intel, osx-64: tensorflow-(macos|metal|deps)}
floor: 2.10
known_to: 2.21

# From the history of conda-forge's tensorflow-feedstock.
kernels:
  - {versions: ..2.6, cuda: ..11, sass: 30 35 50 60 70 75, ptx: 70}
  - {versions: 2.6.., cuda: ..11, sass: 35 50 60 62 70 72 75, ptx: 75}
  - {versions: 2.6.., cuda: 11.0..11.1, sass: 35 50 60 62 70 72 75 80, ptx: 80}
  - {versions: 2.6.., cuda: 11.1..11.8, sass: 35 50 60 62 70 72 75 80 86, ptx: 86}
  - {versions: 2.6.., cuda: 11.8..12, sass: 35 50 60 62 70 72 75 80 86 87 89 90, ptx: 90}
  - {versions: ..2.19.1, cuda: 12..13, sass: 60 70 75 80 86 89 90, ptx: 90}
  # The first build of 2.19.1, under its numbers for each level of CPU.
  - {versions: 2.19.1..2.19.2, build_numbers: [200, 225, 250, 275], sass: 60 70 75 80 86 89 90, ptx: 90}
  - {versions: 2.19.1.., cuda: 12..12.8, sass: 60 70 75 80 86 89 90, ptx: 90}
  - {versions: 2.19.1.., cuda: 12.8..13, sass: 60 70 75 80 86 89 90 100 120, ptx: 120}

ceilings:
  - {versions: ..2.4, cuda: 10.2}
  - {versions: ..2.11, cuda: 11.3}
  - {versions: ..2.15, cuda: 11.8}

gaps:
  - platform: osx
    versions: 1.2..
    reason: TensorFlow 1.1 was the last release that uses a GPU on macOS.
    fix: use Linux on that machine, or ask for tensorflow-cpu.
  - platform: win
    versions: 2.11..
    reason: TensorFlow 2.10 was the last release that uses a GPU on native Windows.
    fix: create the environment inside WSL2, or ask for tensorflow=2.10.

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

project: tensorflow
names: tensorflow|tensorflow-gpu
cpu_names: tensorflow-(cpu|intel|macos)
cpu_versions: [..1.15, 2.0..2.1]
known_to: 2.22
gaps:
  - platform: aarch64
    reason: TensorFlow's wheels for Arm are CPU builds.
    fix: on a Jetson, name NVIDIA's wheel by its URL; on a server, use NVIDIA's container.
undeclared:
  protobuf<3.21: ..2.9
  numpy<2: ..2.18
libraries:
  cudnn: nvidia-cudnn-cu{major}

# From TensorFlow's table of tested builds, and the wheels' own requirements.
releases:
  - {versions: ..1.5, python: 2.7..3.7, cuda: 8.0, toolkit: 8.0..8.1, project: tensorflow-gpu}
  - {versions: 1.5..1.13, python: 2.7..3.7, cuda: 9.0, toolkit: 9.0..9.1, project: tensorflow-gpu}
  - {versions: 1.13..2.1, python: 2.7..3.8, cuda: 10.0, toolkit: 10.0..10.1, project: tensorflow-gpu}
  - {versions: 2.1..2.2, python: 2.7..3.8, cuda: 10.1, toolkit: 10.1..10.2}
  - {versions: 2.2..2.4, python: 3.5..3.9, cuda: 10.1, toolkit: 10.1..10.2}
  - {versions: 2.4..2.5, python: 3.6..3.9, cuda: 11.0, toolkit: 11.0..11.1}
  - {versions: 2.5..2.8, python: 3.6..3.10, cuda: 11.2, toolkit: 11.1..12}
  - {versions: 2.8..2.12, python: 3.7..3.11, cuda: 11.2, toolkit: 11.1..12}
  - {versions: 2.12..2.14, python: 3.8..3.12, cuda: 11.8, toolkit: 11.2..12}
  - {versions: 2.14..2.15, python: 3.9..3.12, cuda: 11.8, toolkit: 11.2..12}
  - {versions: 2.15..2.16, python: 3.9..3.12, cuda: 12.2, extra: and-cuda}
  - {versions: 2.16..2.17, python: 3.9..3.13, cuda: 12.3, extra: and-cuda}
  - {versions: 2.17..2.18, python: 3.9..3.13, cuda: 12.3, extra: and-cuda}
  - {versions: 2.18..2.20, python: 3.9..3.13, cuda: 12.5, extra: and-cuda}
  # Built with 12.5; from here on the extra takes the last CUDA 12.
  - {versions: 2.20..2.21, python: 3.9..3.14, cuda: 12.9, extra: and-cuda, floats: true}
  - {versions: 2.21..2.22, python: 3.10..3.14, cuda: 12.9, extra: and-cuda, floats: true}
  - {versions: 2.22.., python: 3.10..3.15, cuda: 12.9, extra: and-cuda, floats: true}

# From the release builds' .bazelrc and build_info.py, where compute_90 means both machine code and PTX.
# The row for 2.16 is unverified.
kernels:
  - {versions: 2.4..2.15, sass: 35 50 60 70 75 80, ptx: 80}
  - {versions: 2.15..2.16, sass: 50 60 70 75 80, ptx: 80}
  - {versions: 2.16..2.17, sass: 50 60 70 80 90, ptx: 90}
  - {versions: 2.17.., sass: 60 70 80 89 90, ptx: 90}

additions:
  - platform: linux
    steps: [link_cuda_libraries]
  - cuda: 9..11
    packages:
      cudnn>=7.6,<8: TensorFlow's wheel loads cuDNN 7
  - versions: 2.4..2.12
    packages:
      cudnn>=8,<9: TensorFlow's wheel loads cuDNN 8
  - versions: 2.12..2.15
    packages:
      cudnn>=8.6,<9: TensorFlow's wheel loads cuDNN 8, from 8.6 on
  - cuda: 10..12
    platform: linux
    variables:
      - {name: XLA_FLAGS, value: '--xla_gpu_cuda_data_dir="{prefix}"', mode: prepend}
    wheel_files:
      - requirement: nvidia-cuda-nvcc-cu11==11.8.89
        reason: XLA needs ptxas and libdevice, which cudatoolkit lacks or hides
        files:
          nvidia/cuda_nvcc/bin/ptxas: bin/ptxas
          nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc: nvvm/libdevice/libdevice.10.bc

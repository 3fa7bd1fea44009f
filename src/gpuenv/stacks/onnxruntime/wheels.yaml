project: onnxruntime-gpu
names: onnxruntime-gpu
known_to: 1.32
undeclared:
  numpy<2: ..1.18.1
gaps:
  - platform: aarch64
    versions: ..1.29
    reason: ONNX Runtime has CUDA wheels for Arm only from 1.29 on.
    fix: take a later one.

# Read from the wheels for Linux. Conda brings their CUDA: the libraries of their extras are found only by a
# program that calls preload_dlls(), and any other goes on with the CPU.
releases:
  - {versions: 1.11..1.15, python: 3.7..3.11, cuda: 11.4, toolkit: 11.4..12}
  - {versions: 1.15..1.17, python: 3.8..3.12, cuda: 11.8, toolkit: 11.4..12}
  - {versions: 1.17..1.19, python: 3.8..3.13, cuda: 11.8, toolkit: 11.4..12}
  - {versions: 1.19..1.20, python: 3.8..3.13, cuda: 12.2, toolkit: 12.2..13}
  - {versions: 1.20..1.21, python: 3.10..3.14, cuda: 12.2, toolkit: 12.2..13}
  - {versions: 1.21..1.24, python: 3.10..3.14, cuda: 12.2, toolkit: 12.2..13}
  - {versions: 1.24..1.27, python: 3.11..3.15, cuda: 12.8, toolkit: 12.8..13}
  - {versions: 1.27..1.29, python: 3.11..3.15, cuda: 13.0, toolkit: 13..14}
  - {versions: 1.29.., python: 3.11..3.15, cuda: 13.0, toolkit: 13..14}

kernels:
  - {platform: aarch64, sass: 87 89 90a 100f 110a 120f}
  - {versions: ..1.15, sass: 37 50 52 60 61 70 75 80, ptx: 80}
  - {versions: ..1.21, sass: 52 60 61 70 75 80, ptx: 80}
  - {versions: ..1.27, sass: 60 70 75 80 86 90a, ptx: 90}
  - {versions: ..1.29, sass: 75 80 86 89 90a 100a 120a, ptx: 120}
  - {sass: 75 80 86 89 90a 120a}

additions:
  - cuda: ..12
    packages:
      cudnn>=8,<9: ONNX Runtime's wheel loads cuDNN 8
  - cuda: 12..
    packages:
      cudnn>=9,<10: ONNX Runtime's wheel loads cuDNN 9
      cuda-cudart: ONNX Runtime's wheel loads it
      cuda-nvrtc: ONNX Runtime's wheel loads it
      libcublas: ONNX Runtime's wheel loads it
      libcufft: ONNX Runtime's wheel loads it
      libcurand: ONNX Runtime's wheel loads it

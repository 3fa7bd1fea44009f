project: openmm
names: openmm|openmm-cuda-\d+
cpu_by_default: true
known_to: 8.6
gaps:
  - platform: osx
    reason: OpenMM has no CUDA wheels for macOS.
    fix: use Linux or Windows.
  - platform: aarch64
    versions: ..8.5
    reason: OpenMM has wheels for Arm only from 8.5 on.
    fix: take a later one.

# From the wheels' own requirements, which take any NVRTC. The driver must load the PTX that it writes.
releases:
  - {versions: 8.2..8.4, python: 3.10..3.14, cuda: 12.0, extra: cuda12, held_by: nvidia-cuda-nvrtc-cu12}
  - {versions: 8.4..8.5, python: 3.10..3.15, cuda: 12.0, extra: cuda12, held_by: nvidia-cuda-nvrtc-cu12}
  - {versions: 8.5.., python: 3.10..3.15, cuda: 12.0, extra: cuda12, held_by: nvidia-cuda-nvrtc-cu12}
  - {versions: 8.4..8.5, python: 3.10..3.15, cuda: 13.0, extra: cuda13, held_by: nvidia-cuda-nvrtc}
  - {versions: 8.5.., python: 3.10..3.15, cuda: 13.0, extra: cuda13, held_by: nvidia-cuda-nvrtc}

additions:
  - platform: linux
    steps: [link_nvrtc_builtins]

project: jax
names: jax|jaxlib|jax-cuda\d+-(plugin|pjrt)
cpu_by_default: true
index: JAX's list of CUDA releases, jax_cuda_releases.html, given with -f
known_to: 0.12
libraries:
  cudnn: nvidia-cudnn-cu{major}

# From JAX's changelog and the wheels' own requirements. Older CUDA builds are not in the default index.
# The extra for CUDA 12 takes the last CUDA of that major version.
releases:
  - {versions: ..0.4.26, python: 3.7..3.13, cuda: 11.8, toolkit: 11.1..12, tags: 110 111 118 123}
  - {versions: 0.4.26..0.4.29, python: 3.9..3.13, cuda: 12.9, extra: cuda12}
  - {versions: 0.4.29..0.4.31, python: 3.9..3.13, cuda: 12.9, extra: cuda12, floats: true}
  - {versions: 0.4.31..0.4.34, python: 3.10..3.13, cuda: 12.9, extra: cuda12, floats: true}
  - {versions: 0.4.34..0.6, python: 3.10..3.14, cuda: 12.9, extra: cuda12, floats: true}
  - {versions: 0.6..0.7, python: 3.10..3.14, cuda: 12.9, extra: cuda12, floats: true}
  - {versions: 0.7..0.11, python: 3.11..3.15, cuda: 12.9, extra: cuda12, floats: true}
  - {versions: 0.7.2..0.11, python: 3.11..3.15, cuda: 13.0, extra: cuda13, floats: true,
    held_by: &toolkit "cuda-toolkit[crt,cublas,cudart,cufft,cupti,cusolver,cusparse,nvcc,nvjitlink,nvrtc,nvvm]"}
  - {versions: 0.11.., python: 3.12..3.15, cuda: 12.9, extra: cuda12, floats: true}
  - {versions: 0.11.., python: 3.12..3.15, cuda: 13.0, extra: cuda13, floats: true, held_by: *toolkit}

# From JAX's .bazelrc.
kernels:
  - {versions: ..0.6, cuda: 12..13, sass: 50 60 70 80 90, ptx: 90}
  - {versions: ..0.10.2, cuda: 12..13, sass: 50 60 70 80 90 100 120, ptx: 120}
  - {versions: ..0.10.2, cuda: 13..14, sass: 75 80 90 100 120, ptx: 120}
  - {cuda: 12..13, sass: 50 60 70 80 90 100 101 120, ptx: 120}
  - {cuda: 13..14, sass: 75 80 90 100 110 120, ptx: 120}

title: Triton
package: triton
only_when_asked: true

# It compiles machine code at run time, for Volta and later.
kernels:
  - {sass: 70 80 90 100 110 120}

additions:
  - platform: linux64
    packages:
      gcc_linux-64: Triton compiles a launcher in C for each kernel
  - platform: linux and aarch64
    packages:
      gcc_linux-aarch64: Triton compiles a launcher in C for each kernel
  - cuda: 12..
    packages:
      cuda-cudart-dev: that launcher includes cuda.h, which conda-forge's build leaves out

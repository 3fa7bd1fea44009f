project: triton
names: triton
incidental: true
pinned_by: [pytorch]
known_to: 3.9

# The CUDA is that of the ptxas in the wheel. It compiles machine code at run time, for Volta and later.
releases:
  - {versions: 3.0..3.3, python: 3.8.., cuda: 12.4}
  - {versions: 3.3.., python: 3.9.., cuda: 12.8}

kernels:
  - {versions: ..3.3, sass: 70 80 90}
  - {sass: 70 80 90 100 120}

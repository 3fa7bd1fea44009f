title: CuPy
package: cupy
names: [cupy-core]
floor: 12
known_to: 14.2

# CuPy compiles most kernels at run time, so the toolkit decides; these rows are its prebuilt modules.
kernels:
  - {cuda: ..11, sass: 30 35 50 60 70 75, ptx: 70}
  # conda-forge built these once, with CUDA 11.2, for all later 11.x.
  - {versions: ..12.2, cuda: 11..12, sass: 60 61 70 75 80 86, ptx: 35 50 86}
  - {versions: ..13.4, cuda: 12..13, sass: 50 52 60 61 70 75 80 86 89 90, ptx: 90}
  - {cuda: 12..13, sass: 50 52 60 61 70 75 80 86 89 90 100f 120f, ptx: 100}

ceilings:
  - {versions: ..8, cuda: 11.0}
  - {versions: ..11, cuda: 11.7}

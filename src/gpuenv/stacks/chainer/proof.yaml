title: Chainer
packages: [chainer]
projects: chainer
module: chainer
checks: [matmul, conv]
variables:
  CUPY_CACHE_DIR: kernels
  CUPY_TF32: "0"

title: TensorFlow
packages: [tensorflow, tensorflow-base, tensorflow-gpu]
projects: tensorflow(-gpu|-cpu)?
module: tensorflow
checks: [matmul, conv, jit]
# TensorFlow leaves the GPU unused unless all of these load.
libraries: [cudart, cublas, cufft, cusolver, cusparse, cudnn]
variables:
  TF_FORCE_GPU_ALLOW_GROWTH: "true"
  # Its warnings are the only word on why it left a GPU unused.
  TF_CPP_MIN_LOG_LEVEL: "0"

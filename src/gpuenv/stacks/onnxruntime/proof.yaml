title: ONNX Runtime
packages: [onnxruntime]
projects: onnxruntime(-gpu)?
module: onnxruntime
checks: [matmul, conv]
# Its CUDA provider is passed over unless these load.
libraries: [cudart, cublas, cudnn]
incidental: true

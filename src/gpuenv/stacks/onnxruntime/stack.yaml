title: ONNX Runtime
package: onnxruntime
gpu_names: [onnxruntime-gpu]
has_cpu_builds: true
only_when_asked: true

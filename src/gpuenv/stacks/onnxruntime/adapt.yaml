stands_in_for:
  onnxruntime: [onnxruntime]

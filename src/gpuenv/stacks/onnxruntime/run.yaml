select_gpu: pass `providers=["CUDAExecutionProvider"]` to the InferenceSession

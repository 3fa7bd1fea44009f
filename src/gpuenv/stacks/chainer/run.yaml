select_gpu: move the model and its data to the GPU, with `to_gpu()`

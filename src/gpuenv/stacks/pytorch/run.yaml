select_gpu: move the model and its data to the GPU, with `.to("cuda")`

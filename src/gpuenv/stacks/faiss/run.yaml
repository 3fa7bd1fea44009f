select_gpu: move the index to the GPU, with `faiss.index_cpu_to_all_gpus`

select_gpu: see that `tf.config.get_visible_devices("GPU")` lists the GPU, and that no `tf.device` names the CPU

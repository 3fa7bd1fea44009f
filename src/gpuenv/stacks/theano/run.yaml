select_gpu: set `device=cuda` in THEANO_FLAGS

select_gpu: compute on CuPy's arrays (`cupy.asarray`), not on NumPy's

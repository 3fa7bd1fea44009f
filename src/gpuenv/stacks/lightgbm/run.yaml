select_gpu: pass `device_type="cuda"` to LightGBM; its `gpu` device is OpenCL, which is not counted

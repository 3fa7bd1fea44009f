rules:
  - cause: cpu-build
    weight: 92
    match: (CUDA|GPU) Tree Learner was not enabled in this build
    message: This LightGBM was built without the device that was asked for. `cuda` is CUDA, and `gpu` is OpenCL.
    fix: Install conda-forge's CUDA build (`gpuenv plan lightgbm`), and set device_type to `cuda`. PyPI's wheels have no CUDA.
  - cause: no-device-visible
    weight: 72
    match: (LightGBMError:|\[LightGBM\] \[\w+\]) No OpenCL device found
    message: LightGBM's `gpu` device is OpenCL, and no OpenCL driver is registered here.
    fix: Set device_type to `cuda` with a CUDA build, or register NVIDIA's OpenCL driver in /etc/OpenCL/vendors.

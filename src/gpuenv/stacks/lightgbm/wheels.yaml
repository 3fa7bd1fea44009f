project: lightgbm
names: lightgbm
incidental: true
known_to: 4.7
releases: []
gaps:
  - platform: unix or win
    reason: LightGBM's wheels have no CUDA. They reach a GPU only through OpenCL, as device_type=gpu.
    fix: take conda-forge's build.

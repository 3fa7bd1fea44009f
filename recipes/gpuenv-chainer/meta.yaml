# Exported by gpuenv for linux-64: T4, A100, RTX 3080, L4 and H100, on driver 575 (CUDA 12.9).
# With no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 for conda-build.

package:
  name: gpuenv-chainer
  version: "1"

build:
  string: hc5490b6_0
  python_version_independent: True
  include_recipe: False
  binary_relocation: False
  detect_binary_files_with_prefix: False
  script: python -B "{{ RECIPE_DIR }}/../build_profile.py"
  ignore_run_exports_from:
    - python
  skip_compile_pyc:
    - "*"

requirements:
  run:
    - python
    - chainer >=7.8
    - cupy >=12
    - cuda-version >=11.8,<12.10
    - cudnn >=8.6
    - cupy
    - cudnn
    - cupy <13
  run_constrained:
    - python <3.12
    - numpy <2
    - setuptools <74
  build:
    - python >=3.10
    - pip

test:
  requires:
    - python
  source_files:
    - checks
  commands:
    - "python checks/run.py"

about:
  summary: "Chainer with CuPy (7 where it can be had) and cuDNN"

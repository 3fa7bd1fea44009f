# Exported by gpuenv for linux-64: T4, A100, RTX 3080, L4 and H100, on driver 575 (CUDA 12.9).
# With no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 for conda-build.

package:
  name: gpuenv-pytorch
  version: "1"

build:
  string: hefc219f_0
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
    - pytorch >=2.0 cuda12*
    - cuda-version >=12.0,<12.10
    - cudnn >=8.6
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
  summary: PyTorch with CUDA and cuDNN

# Exported by gpuenv for win-64: T4, on driver 575 (CUDA 12.9).
# With no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 for conda-build.

package:
  name: gpuenv-theano-win
  version: "1"

build:
  string: h4ba6bbb_0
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
    - cudatoolkit 10.2.*
    - cudnn 7.6.*
    - libpython <2.3
    - theano >=1.0.5
    - m2w64-toolchain
    - pygpu
    - cudatoolkit
  run_constrained:
    - python <3.12
    - numpy <1.24
    - setuptools <74
    - cudnn <8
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
  summary: Theano on Windows, with the MinGW compiler and import library that it needs

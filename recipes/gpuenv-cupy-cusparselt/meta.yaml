# Exported by gpuenv for linux-64: A100, RTX 3080, L4 and H100, on driver 575 (CUDA 12.9).
# With no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 for conda-build.

package:
  name: gpuenv-cupy-cusparselt
  version: "1"

build:
  string: h2532b60_0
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
    - cupy >=12
    - cuda-version >=11.8,<12.10
    - cusparselt >=0.6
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
  summary: "CuPy with cuSPARSELt, for 2:4 sparse matrices (Ampere or later)"

# Exported by gpuenv for linux-64: T4, A100, RTX 3080, L4 and H100, on driver 575 (CUDA 12.9).
# With no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 for conda-build.

package:
  name: gpuenv-cuda-dev-split
  version: "1"

about:
  summary: "nvcc with a host compiler that it accepts, and cuDNN's headers"

outputs:
  - name: gpuenv-cuda-dev
    build:
      string: h8f593c2_0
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
        - cuda-nvcc
        - cuda-version >=12
        - cuda-cudart-dev
        - cuda-version >=12.0,<12.10
        - cudnn >=8.6
        - gpuenv-cuda-dev-toolkit 1 *_h8f593c2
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
  - name: gpuenv-cuda-dev-toolkit
{% if toolkit == "cuda120" %}
    build:
      number: 0
      string: cuda120_h8f593c2
      include_recipe: False
      binary_relocation: False
      detect_binary_files_with_prefix: False
      missing_dso_whitelist:
        - "*"
      ignore_run_exports_from:
        - python
      script: python -B "{{ RECIPE_DIR }}/../build_profile.py"
      skip_compile_pyc:
        - "*"
    requirements:
      build:
        - python >=3.10
        - pip
      run:
        - cuda-version >=12.0,<12.4
      run_constrained:
        - gxx_linux-64 <13
{% endif %}
{% if toolkit == "cuda124" %}
    build:
      number: 1
      string: cuda124_h8f593c2
      include_recipe: False
      binary_relocation: False
      detect_binary_files_with_prefix: False
      missing_dso_whitelist:
        - "*"
      ignore_run_exports_from:
        - python
      script: python -B "{{ RECIPE_DIR }}/../build_profile.py"
      skip_compile_pyc:
        - "*"
    requirements:
      build:
        - python >=3.10
        - pip
      run:
        - cuda-version >=12.4,<12.7
      run_constrained:
        - gxx_linux-64 <14
{% endif %}
{% if toolkit == "cuda128" %}
    build:
      number: 2
      string: cuda128_h8f593c2
      include_recipe: False
      binary_relocation: False
      detect_binary_files_with_prefix: False
      missing_dso_whitelist:
        - "*"
      ignore_run_exports_from:
        - python
      script: python -B "{{ RECIPE_DIR }}/../build_profile.py"
      skip_compile_pyc:
        - "*"
    requirements:
      build:
        - python >=3.10
        - pip
      run:
        - cuda-version >=12.8,<12.10
      run_constrained:
        - gxx_linux-64 <15
{% endif %}

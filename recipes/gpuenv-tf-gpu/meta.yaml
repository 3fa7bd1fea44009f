# Exported by gpuenv for linux-64: T4, A100, RTX 3080, L4 and H100, on driver 575 (CUDA 12.9).
# With no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 for conda-build.

package:
  name: gpuenv-tf-gpu-split
  version: "1"

about:
  summary: TensorFlow with CUDA, cuDNN and the tools that XLA needs

outputs:
  - name: gpuenv-tf-gpu
    build:
      string: h81baa40_0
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
        - tensorflow >=2.11 cuda*
        - cuda-version >=11.8,<12.10
        - cudnn >=8.6
        - gpuenv-tf-gpu-toolkit 1 *_h81baa40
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
  - name: gpuenv-tf-gpu-toolkit
{% if toolkit == "cuda118" %}
    build:
      number: 0
      string: cuda118_h81baa40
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
        - cudatoolkit >=11.8,<11.9
{% endif %}
{% if toolkit == "cuda120" %}
    build:
      number: 1
      string: cuda120_h81baa40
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
        - cuda-version >=12.0,<12.10
        - cuda-nvcc-tools
{% endif %}

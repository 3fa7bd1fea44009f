project: llama-cpp-python
names: llama-cpp-python
incidental: true
index: its maker's {tag} index, whose address ends in /whl/{tag}
known_to: 0.3
releases: []
gaps:
  - platform: unix or win
    reason: The default index has only its source, which is compiled without CUDA unless CMAKE_ARGS holds -DGGML_CUDA=on.
    fix: take conda-forge's build.

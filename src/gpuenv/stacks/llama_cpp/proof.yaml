title: llama.cpp
packages: [llama.cpp, llama-cpp-python]
projects: llama-cpp-python
files: [lib/libllama.so, Library/bin/llama.dll, llama_cpp/lib/*llama.*, llama_cpp/libllama.so]
checks: [decode]
incidental: true

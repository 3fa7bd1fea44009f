title: llama.cpp
package: llama.cpp
names: [llama-cpp-python]
has_cpu_builds: true
only_when_asked: true

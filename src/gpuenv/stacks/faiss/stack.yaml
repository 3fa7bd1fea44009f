title: Faiss
package: faiss
gpu_names: [faiss-gpu]
cpu_names: [faiss-cpu]
has_cpu_builds: true
only_when_asked: true

additions:
  - versions: ..1.11
    limits:
      mkl<2026: these builds take any MKL, and link to libraries that MKL 2026 renamed

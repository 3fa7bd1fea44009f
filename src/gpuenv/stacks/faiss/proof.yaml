title: Faiss
packages: [faiss, faiss-gpu, faiss-cpu]
projects: faiss-(cpu|gpu.*)
module: faiss
checks: [search]
incidental: true

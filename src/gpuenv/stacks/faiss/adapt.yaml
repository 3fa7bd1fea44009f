stands_in_for:
  faiss: [faiss-cpu]

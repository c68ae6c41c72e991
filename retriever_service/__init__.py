"""The memory of solved problems: Word2Vec encoder, FAISS index and their server."""

"""The embedder, the reranker, the chat model and the token counter."""

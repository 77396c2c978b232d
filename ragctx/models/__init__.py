"""The embedder, the reranker, the chat model and the token counter."""

import os

# ONNX Runtime makes a device id and queues its first report as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

"""The models that embed, rerank, read and judge entailment, run by ONNX Runtime or by sentence-transformers."""

import os

# Both report usage to their makers unless told otherwise before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

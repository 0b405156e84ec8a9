"""Whether search by meaning is wanted, and where its model lies. This loads no library."""

import os

from sessionlog.system import folders

NAME = "Xenova/all-MiniLM-L6-v2"
TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"


def marker() -> str:
    """Apart from the model, so that a missing one is noticed."""
    return folders.data("meaning-is-on")


def is_wanted() -> bool:
    return os.path.exists(marker())


def downloaded() -> str:
    return folders.data("model")

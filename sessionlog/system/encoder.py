"""The sentence model, run on this machine. Importing this needs the extra `meaning`."""

import os
from typing import NamedTuple

# Unless this is set before it loads, ONNX Runtime reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from sessionlog.model import Failure
from sessionlog.system import lines, model_folder

Vectors = NDArray[np.int8]
_SCALE = 400  # A part of a unit vector is seldom over a quarter, so this fits it in a byte.
_MOST_TOKENS = 128
_FEW = 3  # Of many texts, one alone can be near by chance.
_FATAL_ONLY = 4


class Nearness(NamedTuple):
    mean: float  # Of the cosines with the nearest few.
    best: float
    nearest: int


class Encoder:
    def __init__(self, folder: str) -> None:
        weights = os.path.join(folder, model_folder.WEIGHTS)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.checksum = lines.checksum(weights, 0, os.path.getsize(weights))
        try:
            tokenizer = Tokenizer.from_file(os.path.join(folder, model_folder.TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.width = len(self.vector("a trial"))
        except Exception as error:  # Neither library's errors have a class in common.
            raise Failure("it is damaged") from error

    def vector(self, text: str) -> Vectors:
        """One text at a time: in a batch, the quantised model lets one text sway another's."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        scaled: Vectors = np.clip(np.rint(mean * _SCALE / np.linalg.norm(mean)), -127, 127).astype(
            np.int8
        )
        return scaled

    def nearness(self, vector: Vectors, stored: bytes) -> Nearness:
        """Of a vector to a row of them."""
        others = np.frombuffer(stored, dtype=np.int8).reshape(-1, self.width)
        cosines = others.astype(np.float32) @ vector.astype(np.float32) / _SCALE**2
        few = sorted(cosines.tolist())[-_FEW:]
        return Nearness(sum(few) / len(few), few[-1], int(cosines.argmax()))

"""Sentence embeddings from a small local ONNX model, for `compare: semantic`."""

import json
import os
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from snapgold.errors import SnapgoldError

_MODEL_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
# The length that such models are trained on. Longer texts are embedded in windows and averaged.
_WINDOW_TOKENS = 128


@cache
def load_model(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network, from a folder's absolute path or by name from Hugging Face."""
    # Both libraries report usage unless told not to before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        import huggingface_hub
        import onnxruntime
        import tokenizers
    except ImportError:
        raise SnapgoldError(
            '`compare: semantic` needs an extra. In a checkout of snapgold, run: pip install ".[semantic]"'
        ) from None
    try:
        vocabulary, network = (
            str(Path(name, file)) if Path(name).is_absolute() else huggingface_hub.hf_hub_download(name, file)
            for file in _MODEL_FILES
        )
        whole_texts = json.loads(Path(vocabulary).read_bytes()) | {"padding": None, "truncation": None}
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(whole_texts))
        session = onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise SnapgoldError(
            f"cannot load the embedding model `{name}`: {error}. "
            f"Set `embedding_model` to a Hugging Face name or a folder that has {' and '.join(_MODEL_FILES)}."
        ) from None
    # Version 1 encodes only once it is compiled. Version 0, which litellm requires, has no such step.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, session


@lru_cache(maxsize=4096)
def embed(text: str, model: str) -> tuple[float, ...]:
    """A unit vector."""
    import numpy as np

    tokenizer, session = load_model(model)
    opening, *body, closing = tokenizer.encode(text).ids
    windows = []
    for start in range(0, len(body) or 1, _WINDOW_TOKENS):
        ids = np.array([[opening, *body[start : start + _WINDOW_TOKENS], closing]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        windows.append(session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0][0])
    mean = np.concatenate(windows).mean(axis=0)
    return tuple((mean / np.linalg.norm(mean)).tolist())


def cosine(first: Sequence[float], second: Sequence[float]) -> float:
    return min(1.0, max(0.0, round(sum(map(float.__mul__, first, second)), 6)))

"""Finds a local embedding model's files, in a folder or on the Hugging Face Hub."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apps.providers.types import EmbedderUnavailable

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_LENGTH = "sentence_bert_config.json"
_POOLING_MODES = {"cls": "cls_token", "lasttoken": "lasttoken", "max": "max_tokens"}
# What MiniLM was tuned for, and within the reach of any encoder that states no length.
_DEFAULT_MAX_TOKENS = 256


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path
    pooling: str
    max_tokens: int


def locate(name: str) -> ModelFiles:
    """The network is used only if the model is neither a folder nor in the download cache."""
    folder = Path(name).expanduser()
    files = _read(folder) if folder.is_dir() else _cached(name) or _download(name)
    if files is None:
        raise EmbedderUnavailable(
            f"The embedding model {name} needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}. "
            "Point DEPTHAWARE_EMBEDDER at an ONNX export that has them."
        )
    return files


def _read(folder: Path) -> ModelFiles | None:
    weights = next((folder / path for path in _WEIGHTS if (folder / path).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        return None
    max_tokens = _config(folder / _LENGTH).get("max_seq_length") or _DEFAULT_MAX_TOKENS
    return ModelFiles(folder / _TOKENIZER, weights, _pooling(folder), max_tokens)


def _pooling(folder: Path) -> str:
    config = _config(folder / _POOLING)
    flagged = (mode for mode, flag in _POOLING_MODES.items() if config.get(f"pooling_mode_{flag}"))
    return str(config.get("pooling_mode") or next(flagged, "mean"))


def _config(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _cached(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    return _read(Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _download(name: str) -> ModelFiles | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        folder = Path(hf_hub_download(name, _TOKENIZER)).parent
        # Weights come last: once they are there, the download counts as complete.
        for path in (_POOLING, _LENGTH, *_WEIGHTS):
            with suppress(EntryNotFoundError):
                hf_hub_download(name, path)
            if files := _read(folder):
                return files
    except Exception as error:  # The hub client lets its transport's errors through.
        raise EmbedderUnavailable(
            f"Could not download the embedding model {name} ({type(error).__name__}). Check the "
            "name and the connection to huggingface.co and try again, or copy the model to a "
            "folder and set DEPTHAWARE_EMBEDDER=local:/that/folder."
        ) from error
    return None

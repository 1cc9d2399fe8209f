"""Finds a local embedding model's files, in a folder or on the Hugging Face Hub."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apps.providers.local import files
from apps.providers.local.files import CONFIG, MODEL, TOKENIZER, WEIGHTS
from apps.providers.types import EmbedderUnavailable

_EXPORTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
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
    found = _read(name, folder) if folder.is_dir() else _cached(name) or _download(name)
    if found is None:
        raise EmbedderUnavailable(
            f"The embedding model {name} needs {TOKENIZER} and one of {', '.join(_EXPORTS)}. "
            "Point DEPTHAWARE_EMBEDDER at an ONNX export that has them."
        )
    return found


def _read(name: str, folder: Path) -> ModelFiles | None:
    if not (folder / TOKENIZER).is_file():
        return None
    export = next((folder / path for path in _EXPORTS if (folder / path).is_file()), None)
    if (weights := export or _assembled(name, folder)) is None:
        return None
    max_tokens = _config(folder / _LENGTH).get("max_seq_length") or _DEFAULT_MAX_TOKENS
    return ModelFiles(folder / TOKENIZER, weights, _pooling(folder), max_tokens)


def _assembled(name: str, folder: Path) -> Path | None:
    """For a model that is published without an ONNX export, if one of our graphs fits it."""
    if not ((folder / WEIGHTS).is_file() and (folder / CONFIG).is_file()):
        return None
    if not (made := files.made_folder(name)).is_dir():
        from apps.providers.local import assembly

        if (graph := assembly.graph_for(folder)) is None:
            return None
        files.make_once(name, lambda target: assembly.assemble(graph, folder, target))
    return made / MODEL


def _pooling(folder: Path) -> str:
    config = _config(folder / _POOLING)
    flagged = (mode for mode, flag in _POOLING_MODES.items() if config.get(f"pooling_mode_{flag}"))
    return str(config.get("pooling_mode") or next(flagged, "mean"))


def _config(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _cached(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, TOKENIZER)
    return _read(name, Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _download(name: str) -> ModelFiles | None:
    from huggingface_hub.errors import EntryNotFoundError

    try:
        folder = files.download(name, TOKENIZER)
        # Weights come last: once they are there, the download counts as complete.
        for path in (_POOLING, _LENGTH, *_EXPORTS, CONFIG, WEIGHTS):
            with suppress(EntryNotFoundError):
                files.download(name, path)
            if found := _read(name, folder):
                return found
    except Exception as error:  # The hub client lets its transport's errors through.
        raise EmbedderUnavailable(
            f"Could not download the embedding model {name} ({type(error).__name__}). Check the "
            "name and the connection to huggingface.co and try again, or copy the model to a "
            "folder and set DEPTHAWARE_EMBEDDER=local:/that/folder."
        ) from error
    return None

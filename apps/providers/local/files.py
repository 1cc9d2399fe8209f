"""Where a local model's published files are, and where what we make of them is kept."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
MODEL = "model.onnx"
# Goes up whenever a graph or the assembly changes, so that models are made again.
_RECIPE = 1


def download(name: str, *paths: str, revision: str | None = None) -> Path:
    """The folder that holds these files. A name that is a folder is used as it is."""
    from huggingface_hub import hf_hub_download

    if (folder := Path(name).expanduser()).is_dir():
        return folder
    found = [Path(hf_hub_download(name, path, revision=revision)) for path in paths]
    return found[0].parents[paths[0].count("/")]


def made_folder(name: str) -> Path:
    """In the hub's cache. It exists only once it is whole."""
    from huggingface_hub import constants

    label = f"{Path(name).name}-{hashlib.sha256(name.encode()).hexdigest()[:8]}-{_RECIPE}"
    return Path(constants.HF_ASSETS_CACHE, "depthaware", label)


def make_once(name: str, make: Callable[[Path], None]) -> Path:
    """`make` fills the folder that it is given. Other processes wait, and then use its work."""
    folder = made_folder(name)
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            unfinished = Path(f"{folder}.unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            make(unfinished)
            unfinished.rename(folder)
    return folder

"""Fetches the verifier, and loads it once it is there. A request never starts a download."""

import base64
import json
from contextlib import suppress
from pathlib import Path

from apps.providers.local import files
from apps.providers.types import ModelError
from apps.providers.verifier.model import PIECES, Verifier

# The matcher's weights and thresholds were chosen for these very weights.
_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
_FIRST_PIECES = ("CONTROL", "CONTROL", "CONTROL", "UNKNOWN")


class VerifierUnavailable(ModelError):
    status = 503
    code = "verifier_unavailable"


def is_fetched(name: str) -> bool:
    return files.made_folder(name).is_dir()


def fetch(name: str) -> None:
    """Raises VerifierUnavailable, and leaves its message where `load` finds it."""
    try:
        files.make_once(name, lambda folder: _make(name, folder))
    except Exception as error:  # The hub client lets its transport's errors through.
        message = (
            f"Could not fetch the verifier {name} ({type(error).__name__}). Check the connection "
            "to huggingface.co, or copy the model to a folder and name it in DEPTHAWARE_VERIFIER."
        )
        with suppress(OSError):
            _failure_note(name).write_text(message, encoding="utf-8")
        raise VerifierUnavailable(message) from error
    _failure_note(name).unlink(missing_ok=True)


def load(name: str) -> Verifier:
    if not is_fetched(name):
        with suppress(OSError):
            raise VerifierUnavailable(_failure_note(name).read_text(encoding="utf-8"))
        raise VerifierUnavailable(
            "The verifier has not been fetched yet. `up` fetches it in the background, and "
            "`prepare` at once."
        )
    try:
        return Verifier(files.made_folder(name))
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise VerifierUnavailable(
            f"Could not load the verifier ({type(error).__name__}). Delete the folder "
            f"{files.made_folder(name).name} in the Hugging Face cache, and run `prepare`."
        ) from error


def _failure_note(name: str) -> Path:
    return Path(f"{files.made_folder(name)}.failure")


def _make(name: str, folder: Path) -> None:
    from apps.providers.local import assembly

    source = files.download(name, files.CONFIG, files.TOKENIZER, files.WEIGHTS, revision=_REVISION)
    if (graph := assembly.graph_for(source)) is None:
        raise LookupError("no graph fits this model")
    (folder / PIECES).write_bytes(_sentencepiece_model(source / files.TOKENIZER))
    assembly.assemble(graph, source, folder)


def _sentencepiece_model(tokenizer: Path) -> bytes:
    """It gives the same ids in 30 MB a process, where `tokenizers` takes 145."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    described, model = json.loads(tokenizer.read_bytes()), ModelProto()
    for number, (piece, score) in enumerate(described["model"]["vocab"]):
        kind = _FIRST_PIECES[number] if number < len(_FIRST_PIECES) else "NORMAL"
        model.pieces.add(piece=piece, score=score, type=kind)
    for step in described["normalizer"]["normalizers"]:
        if table := step.get("precompiled_charsmap"):
            model.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
    return bytes(model.SerializeToString())

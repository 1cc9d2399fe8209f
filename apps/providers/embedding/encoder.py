"""One ONNX text encoder with its tokenizer."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import tokenizers

from apps.core.text import clean
from apps.core.vectors import Matrix, Vector, unit
from apps.providers.embedding.model_files import ModelFiles
from apps.providers.embedding.scripts import readable_scripts, scripts_in
from apps.providers.local.loading import open_session
from apps.providers.types import TokenVectors

_POOLS: dict[str, Callable[[Matrix], Vector]] = {
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}
_UNKNOWN_PIECES = ("[UNK]", "<unk>")


class Encoder:
    """Runs one text at a time: a quantised model's output depends on the rest of its batch."""

    def __init__(self, files: ModelFiles, max_tokens: int) -> None:
        self.max_tokens = max_tokens
        self._pool = _POOLS[files.pooling]
        self._tokenizer = _load_tokenizer(files)
        self._truncation = tokenizers.Truncation(max_tokens)
        self._frame = set(self._ids(""))
        self._unknown = {self._tokenizer.token_to_id(piece) for piece in _UNKNOWN_PIECES}
        self._session = open_session(files.weights)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name

    def vector(self, text: str) -> Vector:
        return unit(self._pool(self._states(self._ids(text, self._truncation))))

    def vectors(self, text: str) -> tuple[Vector, TokenVectors]:
        """The text's vector and those of its word pieces, from one run."""
        ids = self._ids(text, self._truncation)
        states = self._states(ids)
        positions = [position for position, piece in enumerate(ids) if piece not in self._frame]
        kept = [ids[position] for position in positions]
        pieces = tuple(self._tokenizer.decode_tokens(kept))
        tokens = TokenVectors(pieces, tuple(kept), unit(states[positions]))
        tokens.vectors.setflags(write=False)
        return unit(self._pool(states)), tokens

    def count_tokens(self, text: str) -> int:
        return len(self._ids(text))

    def reads(self, text: str) -> bool:
        ids = self._ids(text)
        if len(ids) > self.max_tokens or not self._unknown.isdisjoint(ids):
            return False
        return text.isascii() or scripts_in(text) <= self._scripts

    @cached_property
    def _scripts(self) -> set[str]:
        size = self._tokenizer.get_vocab_size()
        return readable_scripts(self._tokenizer.decode([piece]) for piece in range(size))

    def _ids(self, text: str, truncation: tokenizers.Truncation | None = None) -> list[int]:
        # A user's "[SEP]" is ordinary text.
        return self._tokenizer.encode(
            clean(text), encode_special_tokens=True, padding=None, truncation=truncation
        ).ids

    def _states(self, ids: list[int]) -> Matrix:
        row = np.array([ids], dtype=np.int64)
        feed = {
            "input_ids": row,
            "attention_mask": np.ones_like(row),
            "token_type_ids": np.zeros_like(row),
            "position_ids": np.arange(len(ids), dtype=np.int64)[np.newaxis],
        }
        (states,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        return np.asarray(states[0], dtype=np.float32)


def _load_tokenizer(files: ModelFiles) -> tokenizers.CompiledTokenizer:
    tokenizers.set_max_threads(1)
    return tokenizers.Tokenizer.from_file(files.tokenizer).compile()

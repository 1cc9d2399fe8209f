"""Which files are indexed together. Alone, a note costs as much to record as to embed."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from apps.vault.uploads import extension_of

T = TypeVar("T")

MOST_FILES = 32
# A few seconds of embedding, which is as long as the first file waits for the last.
_MOST_BYTES = 64 * 1024
# Other formats are read in a child process, which may take minutes whatever their size.
_QUICK_TO_READ = {"txt", "md", "markdown", "csv", "tsv", "json", "jsonl"}


def batched(files: Iterable[T], describe: Callable[[T], tuple[str, int]]) -> Iterator[list[T]]:
    """Keeps the order. `describe` gives a file's name and size."""
    batch: list[T] = []
    load = 0
    for file in files:
        name, size = describe(file)
        cost = size if extension_of(name) in _QUICK_TO_READ else _MOST_BYTES + 1
        if batch and (len(batch) == MOST_FILES or load + cost > _MOST_BYTES):
            yield batch
            batch, load = [], 0
        batch.append(file)
        load += cost
    if batch:
        yield batch

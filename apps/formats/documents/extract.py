"""From a file's bytes to its text. Needs no Django, so that a child process starts quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from apps.core.errors import AppError
from apps.core.text import clean
from apps.formats.documents import file_types
from apps.formats.documents.types import Block, Extracted, Kind, Limits, Unreadable

NO_TEXT = "The file is empty: it holds no text."
_INVISIBLE = " \t\n\r\f\v\xa0\u200b\u200c\u200d\u2060\u3000\ufeff"


def extract(content: bytes, extension: str, limits: Limits) -> Extracted:
    """Raises an `AppError` that names the cause, whatever is wrong with the file."""
    with naming_failures(extension, limits):
        file_type = file_types.identify(content, extension, limits)
    with naming_failures(file_type, limits):
        module, _, function = file_types.READERS[file_type].rpartition(".")
        # Each reader brings a library, and a process loads only the one that it needs.
        read = getattr(import_module(f"{__package__}.{module}"), function)
        found: Extracted = read(content, limits)
    return replace(
        found,
        blocks=_with_text(found.blocks),
        warnings=list(map(clean, found.warnings)),
        file_type=file_type,
        title=clean(found.title),
    )


@contextmanager
def naming_failures(file_type: str, limits: Limits) -> Iterator[None]:
    try:
        yield
    except AppError:
        raise
    except MemoryError as error:
        raise out_of_memory(limits) from error
    except Exception as error:  # A damaged file can fail anywhere in its reader.
        kind = file_type.upper() or "uploaded"
        raise Unreadable(f"The {kind} file is damaged and cannot be read.") from error


def out_of_memory(limits: Limits) -> Unreadable:
    return Unreadable(f"Reading the file went over the memory limit of {limits.memory_mb:,} MB.")


def cleaned(block: Block) -> Block:
    return replace(block, text=clean(block.text), label=clean(block.label))


def has_text(block: Block) -> bool:
    return bool(block.text.strip(_INVISIBLE).strip())


def is_kept(block: Block) -> bool:
    return has_text(block) or block.kind == Kind.HEADING


def _with_text(blocks: list[Block]) -> list[Block]:
    kept = list(filter(is_kept, map(cleaned, blocks)))
    if not any(map(has_text, kept)):
        raise Unreadable(NO_TEXT)
    return kept

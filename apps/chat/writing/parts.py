"""A prompt is made only of parts that say what they depend on, so none can be forgotten."""

from collections.abc import Collection, Sized
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Generic, TypeVar
from uuid import UUID

from apps.core import prompts
from apps.vault.libraries.access import LibrarySources

T = TypeVar("T", bound=Sized)
T_co = TypeVar("T_co", bound=Sized, covariant=True)


class Basis(Enum):
    """How a cached answer learns that a part no longer holds."""

    # It is in the key, and is the staff's or the question itself.
    KEY = auto()
    # It is in the key, and is this user's alone.
    PRIVATE_KEY = auto()
    # The answer falls with the staff's entries on its subject.
    CURATED = auto()
    # The answer falls when its question finds other library passages, or these may not be read.
    LIBRARY = auto()
    # The answer is bound to the conversation so far.
    HISTORY = auto()
    # The answer falls with the part's documents.
    DOCUMENTS = auto()
    # The answer falls with any change to the vault.
    WHOLE_VAULT = auto()
    # It cannot, so the answer is not stored.
    NOTHING = auto()


@dataclass(frozen=True)
class Part(Generic[T_co]):
    value: T_co
    basis: Basis
    source_ids: Collection[UUID] = ()
    library_sources: LibrarySources = field(default_factory=dict)


class PromptBuilder:
    """Hands out the parts' values, and remembers what those depend on."""

    def __init__(self) -> None:
        self.bases: set[Basis] = set()
        self.source_ids: set[UUID] = set()
        self.library_sources: dict[str, int] = {}

    def use(self, part: Part[T]) -> T:
        if part.value:
            self.bases.add(part.basis)
            self.source_ids.update(part.source_ids)
            # If a document changed between two parts, the answer falls with its older text.
            for document, chunk in part.library_sources.items():
                known = self.library_sources.get(document, chunk)
                self.library_sources[document] = min(known, chunk)
        return part.value

    def render(self, template: str, /, **parts: Part[Sized]) -> str:
        return prompts.render(template, **{name: self.use(part) for name, part in parts.items()})

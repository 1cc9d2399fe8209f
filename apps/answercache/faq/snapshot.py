"""The FAQ as one process holds it. After a change it reads only what it does not hold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from apps.answercache.faq.wordings import Wording, by_mark, digests
from apps.answercache.matching.faq_model import FaqModel
from apps.answercache.models import FaqFit

# Two fits that agree in these are the same.
_TELLS_FITS_APART = ("fitted_at", "error_budget", "wordings", "answers")


@dataclass(frozen=True)
class Fit:
    model: FaqModel | None = None
    # The digest of each entry's wordings, as fitted.
    digests: Mapping[str, str] = field(default_factory=dict)
    identity: tuple[object, ...] | None = None

    @classmethod
    def of(cls, row: FaqFit | None) -> Self:
        if row is None:
            return cls()
        identity = tuple(getattr(row, name) for name in _TELLS_FITS_APART)
        return cls(FaqModel.from_bytes(row.data, row.error_budget), row.wordings, identity)

    def has_learnt(self, entry: "ServedEntry") -> bool:
        return self.digests.get(entry.id) in entry.digests


@dataclass(frozen=True)
class ServedEntry:
    id: str
    # With and without a model's wordings: having only gained those, it is matched as before.
    digests: frozenset[str]
    counter_hashes: tuple[str, ...]
    # Dropped once the fit has learnt them.
    wordings: tuple[Wording, ...]

    @classmethod
    def of(cls, wordings: list[Wording]) -> Self:
        by_staff = (wording for wording in wordings if not wording.is_generated)
        either = frozenset([*digests(wordings).values(), *digests(by_staff).values()])
        counters = tuple(wording.hash for wording in wordings if wording.is_counter)
        return cls(wordings[0].entry_id, either, counters, tuple(wordings))


@dataclass(frozen=True)
class Snapshot:
    fit: Fit = field(default_factory=Fit)
    # By the mark of their wordings.
    entries: Mapping[str, ServedEntry] = field(default_factory=dict)

    @classmethod
    def unstored(cls, wordings: Iterable[Wording], fit: FaqFit | None) -> Self:
        groups = defaultdict(list)
        for wording in wordings:
            groups[wording.entry_id].append(wording)
        return cls(Fit.of(fit), {key: ServedEntry.of(group) for key, group in groups.items()})

    def brought_up_to_date(self, embedder_id: str) -> "Snapshot":
        fit = self._current_fit(embedder_id)
        held = {mark: it for mark, it in self.entries.items() if it.wordings or fit.has_learnt(it)}
        entries = {}
        for mark, wordings in by_mark(embedder_id, known=held).items():
            entry = held.get(mark) or ServedEntry.of(wordings)
            entries[mark] = replace(entry, wordings=()) if fit.has_learnt(entry) else entry
        return Snapshot(fit, entries)

    def _current_fit(self, embedder_id: str) -> Fit:
        stored = FaqFit.objects.filter(embedder=embedder_id)
        if stored.values_list(*_TELLS_FITS_APART).first() == self.fit.identity:
            return self.fit
        return Fit.of(stored.first())

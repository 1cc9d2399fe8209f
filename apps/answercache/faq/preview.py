"""What a change to the FAQ would do to its fields, and to the wordings that it serves.

Nothing here writes. It may embed and fit, so call it outside a transaction.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import chain, zip_longest
from uuid import UUID, uuid4

import numpy as np

from apps.answercache.faq import index, trial
from apps.answercache.faq.content import Content
from apps.answercache.faq.index import FaqIndex
from apps.answercache.faq.selectors import Saved, load
from apps.answercache.faq.writing import Edit, embed_wordings
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import FaqEntry
from apps.core.vectors import Matrix
from apps.core.versions import read_versions
from apps.language.normalize import question_hash
from apps.providers import registry
from apps.providers.query import Query

MOST_MATCHED = 200
_MOST_SECONDS = 6.0
# Nearness to the change is measured against this many of the changed entries' wordings.
_MOST_ANCHORS = 200
# As cosines, to rank staff's wordings among users': a removed one is first, a new one middling.
_LOSES_EXACT_MATCH, _NEWLY_WRITTEN = 2.0, 0.6

Faq = Mapping[UUID, Content]


@dataclass(frozen=True)
class FieldChange:
    name: str
    old: object
    new: object

    @property
    def is_emptied(self) -> bool:
        return bool(self.old) and not self.new and not isinstance(self.old, bool)

    @property
    def is_overwritten(self) -> bool:
        """False where a value is only filled in, or a list only grows."""
        if isinstance(self.old, tuple) and isinstance(self.new, tuple):
            return not set(self.old) <= set(self.new)
        return bool(self.old)


@dataclass(frozen=True)
class EntryChange:
    saved: Saved
    fields: Sequence[FieldChange]


@dataclass(frozen=True)
class Move:
    """Each side is the entry that serves the wording, or None for a miss."""

    wording: str
    is_users: bool
    before: Content | None
    after: Content | None


@dataclass(frozen=True)
class Preview:
    entries: Sequence[EntryChange]
    moves: Sequence[Move]
    # Wordings that only the matcher could settle, and that it did not get to.
    unchecked: int

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.moves or self.unchecked)


def preview_change(
    edits: Sequence[Edit], *, retiring: Sequence[Saved] = (), asked: Sequence[Query] = ()
) -> Preview:
    """`asked` holds the users' wordings that whoever reads the preview may see."""
    entries = [
        EntryChange(edit.before, changes)
        for edit in edits
        if edit.before and (changes := field_changes(edit.before.content, edit.content))
    ]
    before = {saved.entry.pk: saved.content for saved in load(FaqEntry.objects.served())}
    after = _applied(before, [edit for edit in edits if edit.changes_serving], retiring)
    if before == after:
        return Preview(entries, [], 0)
    return Preview(entries, *_Comparison(before, after, asked).moves())


def field_changes(old: Content, new: Content) -> list[FieldChange]:
    names = (field.name for field in fields(Content))
    changes = (FieldChange(name, getattr(old, name), getattr(new, name)) for name in names)
    return [change for change in changes if change.old != change.new]


def _applied(served: Faq, edits: Sequence[Edit], retiring: Sequence[Saved]) -> Faq:
    written = {
        edit.before.entry.pk if edit.before else uuid4(): edit.content
        for edit in edits
        if edit.is_live
    }
    retired = {saved.entry.pk for saved in retiring}
    merged = {**served, **written}
    return {pk: content for pk, content in merged.items() if content.answer and pk not in retired}


class _Side:
    """The FAQ before or after. Its matcher is built only if some wording needs it."""

    def __init__(self, faq: Faq, build: Callable[[], FaqIndex]) -> None:
        self.faq, self._build = faq, build
        self.texts: dict[str, str] = {}
        holders = defaultdict(list)
        for entry_id, content in faq.items():
            for text in content.wordings:
                digest = question_hash(text)
                self.texts[digest] = text
                holders[digest].append(entry_id)
        # As in `lookup.tiers.same_wording`: a question wins, and a shared phrasing points nowhere.
        self.exact = {digest: ids[0] for digest, ids in holders.items() if len(ids) == 1}
        self.exact |= {question_hash(content.question): pk for pk, content in faq.items()}

    @cached_property
    def matcher(self) -> FaqIndex:
        return self._build()

    def needs_matcher(self, query: Query) -> bool:
        return bool(self.faq) and query.hash not in self.exact

    def serves(self, query: Query) -> UUID | None:
        if not self.needs_matcher(query):
            return self.exact.get(query.hash)
        sure = (each for each in self.matcher.match(query) if each.verdict is Verdict.SAME)
        best = max(sure, key=lambda each: each.similarity, default=None)
        return best.entry_id if best and best.entry_id in self.faq else None


class _Comparison:
    def __init__(self, before: Faq, after: Faq, asked: Sequence[Query]) -> None:
        stored = partial(index.load, read_versions(None).faq, registry.embedder().id)
        self._before = _Side(before, stored)
        self._after = _Side(after, partial(trial.index_of, after))
        self._asked = {query.hash: query for query in asked}
        self._changed = [
            content
            for one, other in ((before, after), (after, before))
            for entry_id, content in one.items()
            if other.get(entry_id) != content
        ]

    def moves(self) -> tuple[list[Move], int]:
        """Those that were found, losses first, and how many wordings went unchecked."""
        sides = (self._before, self._after)
        settled: list[Query] = []
        doubtful: list[Query] = []
        for query in self._known():
            is_doubtful = any(side.needs_matcher(query) for side in sides)
            (doubtful if is_doubtful else settled).append(query)
        matched = self._match(doubtful) if doubtful else []
        found = filter(None, [*map(self._move, settled), *matched])
        moves = sorted(found, key=lambda move: (move.before is None, move.after is not None))
        return moves, len(doubtful) - len(matched)

    def _known(self) -> Iterable[Query]:
        counters = [text for content in self._changed for text in content.counter_examples]
        texts = {question_hash(text): text for text in counters}
        texts |= self._after.texts | self._before.texts
        staffs = {digest: _hashed(text, digest) for digest, text in texts.items()}
        return (staffs | self._asked).values()

    def _match(self, doubtful: Sequence[Query]) -> list[Move | None]:
        """One result for each wording that there was time for, the nearest to the change first."""
        anchors = self._anchors()
        if anchors is None:
            return []
        chosen = sorted(doubtful, key=lambda query: -self._nearness(query, anchors))[:MOST_MATCHED]
        for side in (self._before, self._after):
            if any(map(side.needs_matcher, chosen)):
                _ = side.matcher  # Fitting does not count against the time for matching.
        deadline, results = time.monotonic() + _MOST_SECONDS, []
        for query in chosen:
            # With the embedder down, every wording would seem to miss.
            if time.monotonic() > deadline or query.gist is None:
                break
            results.append(self._move(query))
        return results

    def _anchors(self) -> Matrix | None:
        """Vectors from every changed entry in turn. None if the embedder is down."""
        in_turn = chain.from_iterable(zip_longest(*(each.wordings for each in self._changed)))
        texts = list(dict.fromkeys(filter(None, in_turn)))[:_MOST_ANCHORS]
        vectors = embed_wordings(map(Content, texts))
        return np.array(list(vectors.values())) if len(vectors) == len(texts) else None

    def _nearness(self, query: Query, anchors: Matrix) -> float:
        was_exact, is_exact = query.hash in self._before.exact, query.hash in self._after.exact
        if was_exact:
            return _LOSES_EXACT_MATCH
        if query.hash not in self._asked:
            return _NEWLY_WRITTEN
        if is_exact:
            return 1.0
        return 0.0 if query.gist is None else float((anchors @ query.gist).max())

    def _move(self, query: Query) -> Move | None:
        before, after = self._before.serves(query), self._after.serves(query)
        is_users = query.hash in self._asked
        # That a wording which staff have just written starts to hit is no news.
        is_expected = before is None and not is_users and query.hash in self._after.exact
        if before == after or is_expected:
            return None
        old = self._before.faq[before] if before else None
        return Move(query.text, is_users, old, self._after.faq[after] if after else None)


def _hashed(text: str, digest: str) -> Query:
    query = Query(text)
    query.hash = digest
    return query

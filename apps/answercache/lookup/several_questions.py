"""Answers a message that asks two or three of the FAQ's questions with each of their answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, count

from apps.answercache.faq.index import RELEVANT
from apps.answercache.lookup import candidates
from apps.answercache.lookup.admission import Lookup, Source
from apps.answercache.lookup.candidates import Candidate
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.types import Hit
from apps.core.text import one_line
from apps.language.citations import move_markers
from apps.language.turns.followups import is_incomplete
from apps.language.turns.several import only_asks, questions_in
from apps.language.words import Kind, read_words
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query

_MOST_ANSWERED = 3


def parts_of(message: Query) -> list[Query]:
    """Its questions, if there are several. "What should I do?" is none of its own."""
    if len(questions := questions_in(message.text)) < 2:
        return []
    found = [it for it in questions if any(word.kind is Kind.CONTENT for word in read_words(it))]
    return list(map(Query, found[: _MOST_ANSWERED + 1])) if len(found) > 1 else []


def are_unrelated(parts: Sequence[Query]) -> bool:
    vectors = [part.gist for part in parts if part.gist is not None]
    cosines = [float(one @ other) for one, other in combinations(vectors, 2)]
    return bool(cosines) and min(cosines) < scale_named(parts[0].embedder.id).raw(RELEVANT)


def answered(lookup: Lookup, parts: Sequence[Query], tiers: Sequence[Source]) -> Candidate | None:
    """Only if each part is a sure match, and they do not all match one entry."""
    if not (0 < len(parts) <= _MOST_ANSWERED and only_asks(lookup.key.query.text)):
        return None
    if any(is_incomplete(part.text) for part in parts[1:]):
        return None
    options, hits = replace(lookup.options, include_own=False), {}
    for part in parts:
        alone = Lookup(
            replace(lookup.key, query=part), options, lookup.run, lookup.now, is_trial=True
        )
        if (hit := alone.find(tiers)) is None or hit.entry_id is None:
            return None
        hits[hit.entry_id] = hit
    first, *others = hits
    if not (others and (entry := candidates.global_by_id(lookup.key, first))):
        return None
    in_turn = _numbered_in_turn(hits.values())
    together = replace(
        entry,
        answer="\n\n".join(f"**{one_line(hit.question)}**\n\n{hit.answer}" for hit in in_turn),
        companions=tuple(in_turn[1:]),
        citations=[citation for hit in in_turn for citation in hit.citations],
        library_sources={key: it for hit in in_turn for key, it in hit.library_sources.items()},
    )
    similarity = min(hit.similarity for hit in hits.values())
    return Candidate(together, lookup.key.query, similarity, verdict=Verdict.SAME)


def _numbered_in_turn(hits: Iterable[Hit]) -> list[Hit]:
    """Each entry numbers its own citations from 1."""
    numbers, renumbered = count(1), []
    for hit in hits:
        new = {cited["number"]: next(numbers) for cited in hit.citations}
        citations = [cited | {"number": new[cited["number"]]} for cited in hit.citations]
        renumbered.append(replace(hit, answer=move_markers(hit.answer, new), citations=citations))
    return renumbered

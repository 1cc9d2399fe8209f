"""Answers a message that asks two or three of the FAQ's questions with each of their answers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from apps.answercache.faq.index import RELEVANT
from apps.answercache.lookup import candidates
from apps.answercache.lookup.admission import Lookup, Source
from apps.answercache.lookup.candidates import Candidate
from apps.answercache.matching.verdicts import Verdict
from apps.core.text import one_line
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
    answer = "\n\n".join(f"**{one_line(hit.question)}**\n\n{hit.answer}" for hit in hits.values())
    together = replace(entry, answer=answer, companions=tuple(hits[each] for each in others))
    similarity = min(hit.similarity for hit in hits.values())
    return Candidate(together, lookup.key.query, similarity, verdict=Verdict.SAME)

"""What the exact and the similar tier propose. The other two are the encyclopedia's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from apps.answercache.faq import index
from apps.answercache.faq.index import FaqMatch
from apps.answercache.lookup import aliases, candidates, near_misses, several_questions
from apps.answercache.lookup.admission import Lookup, Source
from apps.answercache.lookup.candidates import Candidate
from apps.answercache.matching import pairs
from apps.answercache.matching.verdicts import Verdict
from apps.answercache.models import PhrasingKind
from apps.answercache.types import Key, Tier
from apps.core import sql
from apps.core.modes import Mode


def same_wording(lookup: Lookup) -> list[Candidate]:
    return _best_first(lookup, candidates.by_hash(lookup.key))


def exact_among(in_any_context: sql.Rows) -> Source:
    """`EXACT`, from rows that were read a moment ago. It must not be kept for a second look."""

    def propose(lookup: Lookup) -> list[Candidate]:
        return _best_first(lookup, candidates.by_hash_among(lookup.key, in_any_context))

    return Tier.EXACT, propose


def _best_first(lookup: Lookup, found: list[Candidate]) -> list[Candidate]:
    """Global before own, an entry's question before a phrasing, and aliases last."""

    def those(kind: PhrasingKind, *, is_global: bool) -> list[Candidate]:
        return [each for each in found if each.kind == kind and each.entry.is_global == is_global]

    phrasings = those(PhrasingKind.STAFF, is_global=True)
    return [
        *those(PhrasingKind.QUESTION, is_global=True),
        # A phrasing that staff gave to two entries points at neither.
        *(phrasings if len(phrasings) == 1 else []),
        *those(PhrasingKind.QUESTION, is_global=False)[:1],
        *([] if lookup.key.mode == Mode.COUNCIL else those(PhrasingKind.ALIAS, is_global=True)),
        *those(PhrasingKind.ALIAS, is_global=False),
    ]


def other_wordings(lookup: Lookup) -> Iterator[Candidate]:
    """The FAQ's and the user's own. A message of several questions may get several answers."""
    if not lookup.takes_shared_rewordings:
        yield from own_rewordings(lookup)
        return
    parts = several_questions.parts_of(lookup.key.query)
    if together := several_questions.answered(lookup, parts, [EXACT, (Tier.SIMILAR, _nearest)]):
        yield together
    is_mixed = several_questions.are_unrelated(parts)
    for each in _nearest(lookup):
        # One entry would answer half of the message.
        is_partial = is_mixed and each.verdict is Verdict.SAME
        yield replace(each, verdict=Verdict.UNSURE, limit=None) if is_partial else each


def _nearest(lookup: Lookup) -> Iterator[Candidate]:
    """Nearest first. Lazy, since the nearest usually decides."""
    key, own = lookup.key, own_rewordings(lookup)
    faq = index.load(key.versions.faq, key.query.embedder.id)
    # These come first, so that the FAQ does not use up the verifier's readings.
    while own and own[0].similarity > faq.best_similarity(key.query):
        yield own.pop(0)
    if not faq.nearest(key.query, 1):
        yield from own
        return
    asker_id = None if lookup.is_trial else key.user_id
    matches = lookup.faq_matches = faq.match(key.query, lookup.allowance, asker_id=asker_id)
    possible = [
        each for each in _with_agreed(key, matches) if each.verdict is not Verdict.DIFFERENT
    ]
    found: list[FaqMatch | Candidate] = [*possible, *own]
    for each in sorted(found, key=lambda each: -each.similarity):
        if isinstance(each, Candidate):
            yield each
        elif entry := candidates.global_by_id(key, each.entry_id):
            verdict, limit = each.verdict, each.limit
            yield Candidate(entry, key.query, each.similarity, verdict=verdict, limit=limit)
    lookup.on_miss.append(partial(near_misses.note, key=key, matches=matches, now=lookup.now))


def _with_agreed(key: Key, matches: list[FaqMatch]) -> list[FaqMatch]:
    """Where the matcher is not sure, what several users meant by this very wording decides."""
    is_open = not any(each.verdict is Verdict.SAME for each in matches)
    if not (is_open and any(each.may_be_meant for each in matches)):
        return matches
    agreed = aliases.agreed_entry(key.query.hash)
    return [
        replace(each, verdict=Verdict.SAME, limit=None) if each.entry_id == agreed else each
        for each in matches
    ]


def own_rewordings(lookup: Lookup) -> list[Candidate]:
    if not (lookup.options.include_own and lookup.takes_rewordings):
        return []
    floor = pairs.candidate_floor(lookup.key.query.embedder.id)
    return candidates.own_by_vector(lookup.key, floor=floor, now=lookup.now)


EXACT: Source = (Tier.EXACT, same_wording)
SIMILAR: Source = (Tier.SIMILAR, other_wordings)

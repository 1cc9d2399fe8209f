"""The FAQ entries that a question may have meant, and a user's choice among them."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from django.db import transaction

from apps.answercache import locks
from apps.answercache.faq import index
from apps.answercache.faq.index import FaqMatch
from apps.answercache.invalidation.services import Cause, invalidate
from apps.answercache.lookup import aliases, candidates
from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.candidates import Candidate, Entry
from apps.answercache.models import AnswerCache, Phrasing, PhrasingKind
from apps.answercache.types import Hit, Key, Tier
from apps.core.errors import NotFound
from apps.core.versions import lock_vault

_MOST_SUGGESTED = 3


def suggestions(lookup: Lookup) -> list[dict[str, str]]:
    """After a miss, best first."""
    return _presented(_suggested(lookup.key, lookup.faq_matches))


def suggestions_for(key: Key) -> list[dict[str, str]]:
    """For a question that was not looked up."""
    return _presented(_suggested(key, _matches(key)))


def require_entry(key: Key, entry_id: UUID) -> Entry:
    if entry := candidates.global_by_id(key, entry_id):
        return entry
    raise NotFound(
        "That suggestion is not an FAQ entry that is being served.", field="suggestion_id"
    )


def choose(lookup: Lookup, entry_id: UUID) -> Hit:
    """Only an entry that would be suggested for this wording is evidence for it."""
    key, entry = lookup.key, require_entry(lookup.key, entry_id)
    matches = _matches(key)
    similarity = next((each.similarity for each in matches if each.entry_id == entry_id), 0.0)
    is_evidence = any(each.id == entry_id for each in _suggested(key, matches))
    if is_evidence:
        _record(lookup, entry, similarity)
    lookup.run.note("choice", entry_id=str(entry_id), recorded=is_evidence)
    return replace(
        lookup.hit(Tier.SIMILAR, Candidate(entry, key.query, similarity)), is_chosen=True
    )


def _matches(key: Key) -> list[FaqMatch]:
    return index.load(key.versions.faq, key.query.embedder.id).match(key.query)


def _presented(entries: Iterable[Entry]) -> list[dict[str, str]]:
    return [{"id": str(entry.id), "question": entry.question} for entry in entries]


def _suggested(key: Key, matches: Iterable[FaqMatch]) -> list[Entry]:
    entries: list[Entry] = []
    for entry_id in dict.fromkeys(each.entry_id for each in matches if each.may_be_meant):
        if len(entries) < _MOST_SUGGESTED and (entry := candidates.global_by_id(key, entry_id)):
            entries.append(entry)
    return entries


@transaction.atomic
def _record(lookup: Lookup, entry: Entry, similarity: float) -> None:
    """The choice takes the place of an earlier one, and of the user's cached answer."""
    key = lookup.key
    same = {"user_id": key.user_id, "question_hash": key.query.hash}
    lock_vault(key.user_id)
    invalidate(AnswerCache.objects.filter(**same), Cause.REPLACED, lookup.now)
    if entry.id and locks.lock_entry(entry.id):
        chosen = [PhrasingKind.ALIAS, PhrasingKind.SUGGESTION]
        Phrasing.objects.filter(kind__in=chosen, **same).delete()
        aliases.record(key, entry, similarity, lookup.now)

"""Entries made as the product makes them."""

from django.utils import timezone

from apps.answercache import storing
from apps.answercache.lookup.admission import Lookup
from apps.answercache.types import Key, Options
from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.encyclopedia import drafts, lookup, services
from apps.encyclopedia.articles import Article
from apps.encyclopedia.integrity import Integrity
from apps.providers.query import Query
from apps.providers.run import Run

QUESTION = "How can I export my notes?"
REWORDED = "How do I export my notes?"
ANSWER = "Open Settings and choose Export."


def key_for(user, question=QUESTION, mode=Mode.CONTEMPLATE, fingerprint="plain"):
    return Key(user.pk, Query(question), mode, fingerprint, read_versions(user.pk))


def canonical(question=QUESTION, answer=ANSWER, domain="", **options):
    options = {"publish": True, "author_id": None, "now": timezone.now(), **options}
    return services.write_entry(article=Article(question, answer, domain), **options)


def drafted(user, question=QUESTION, answer=ANSWER, *, key=None, score=1.0, sources=(), **facts):
    key = key or key_for(user, question)
    domain, is_private = facts.pop("domain", ""), facts.pop("is_private", False)
    stored = storing.store(
        key=key,
        answer=answer,
        now=timezone.now(),
        source_document_ids=[document.pk for document in sources],
        **{"searched_vault": bool(sources), **facts},
    )
    return stored.entry_id and drafts.add_draft(
        cache_entry_id=stored.entry_id,
        key=key,
        domain=domain,
        is_private=is_private,
        integrity=Integrity(score, {"support": score}),
    )


def offered(user, question=QUESTION, answer=ANSWER):
    entry_id = drafted(user, question, answer)
    drafts.offer_for_review(user_id=user.pk, entry_id=entry_id, now=timezone.now())
    return entry_id


def act(service, entry_id, **options):
    return service(entry_id=entry_id, author_id=None, now=timezone.now(), **options)


def find_canonical(user, question=QUESTION, **options):
    return _find(lookup.CANONICAL, user, question, **options)


def find_draft(user, question=QUESTION, **options):
    return _find(lookup.DRAFT, user, question, **options)


def _find(tier, user, question, mode=Mode.CONTEMPLATE, fingerprint="plain", **options):
    key = key_for(user, question, mode, fingerprint)
    return look_up(tier, key, **options)


def look_up(tier, key, options=None, domain="", now=None):
    return Lookup(key, options or Options(), Run(), now or timezone.now(), domain).find([tier])

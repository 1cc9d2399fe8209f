"""What the judge has said of a wording, so that it is not asked twice. It holds only digests."""

from datetime import timedelta
from uuid import UUID

from django.utils.crypto import salted_hmac

from apps.answercache.judge import Ruling
from apps.answercache.lookup.candidates import Entry
from apps.answercache.types import Key
from apps.core import redis

# The judge errs, so a refusal holds briefly, and for one user.
_APPROVAL_HOLDS, _REFUSAL_HOLDS = timedelta(days=30), timedelta(days=1)


def recall(key: Key, entry: Entry) -> Ruling | None:
    names = [_approval(_id_of(entry), key.query.hash), _refusal(key, entry)]
    unknown: list[bytes | str | None] = [None, None]
    found = redis.attempt(lambda client: client.mget(names), otherwise=unknown)
    for ruling, edition in zip((Ruling.APPLIES, Ruling.DIFFERENT), found, strict=True):
        if edition == _edition(entry).encode():
            return ruling
    return None


def remember(key: Key, entry: Entry, ruling: Ruling) -> None:
    """An approval for a user's own entry needs no record, since it becomes an alias."""
    if ruling is Ruling.APPLIES and entry.is_global:
        name, span = _approval(_id_of(entry), key.query.hash), _APPROVAL_HOLDS
    elif ruling is Ruling.DIFFERENT:
        name, span = _refusal(key, entry), _REFUSAL_HOLDS
    else:
        return
    redis.attempt(lambda client: client.set(name, _edition(entry), ex=span), otherwise=None)


def withdraw_approval(entry_id: UUID | None, question_hash: str) -> None:
    name = _approval(entry_id, question_hash)
    redis.attempt(lambda client: client.delete(name), otherwise=None)


def _id_of(entry: Entry) -> UUID | None:
    return entry.id or entry.article_id


def _approval(entry_id: UUID | None, question_hash: str) -> str:
    return f"approved:{_digest(entry_id, question_hash)}"


def _refusal(key: Key, entry: Entry) -> str:
    return f"refused:{_digest(_id_of(entry), key.query.hash, key.user_id)}"


def _edition(entry: Entry) -> str:
    """A verdict ends when the entry is edited."""
    return _digest(entry.question, entry.answer, entry.is_global and entry.answered_at)


def _digest(*parts: object) -> str:
    return salted_hmac("verdict", repr(parts), algorithm="sha256").hexdigest()[:32]

"""Estimates the share of questions near the FAQ that no entry answers, from how well they fit it.

Only two sums are kept, in Redis, and no text. Without them the matcher is cautious.
"""

from django.utils.crypto import salted_hmac

from apps.answercache.matching.faq_evidence import CAUTIOUS_SHARE
from apps.answercache.matching.faq_training import Expectation
from apps.core import redis
from apps.language.normalize import question_hash
from apps.providers.query import Query

# Past the upper bound, more caution loses right answers and spares no wrong ones.
LEAST_SHARE, MOST_SHARE = 0.03, 0.6
_CAUTIOUS_LOOKUPS = 20
_REMEMBERED_LOOKUPS = 1000
_A_DAY, _MOST_A_USER = 86_400, 200
_SMALLEST_GAP = 0.1
# Wordings that were written together are more alike than users' questions.
_FLATTERY = 0.04
_NAME = "faq-traffic"
# Each lookup fades the earlier ones, so the estimate follows a change in the FAQ or its users.
_ADD = f"""
    if not redis.call('SET', KEYS[2], 1, 'NX', 'EX', {_A_DAY}) then return end
    redis.call('SET', KEYS[3], 0, 'NX', 'EX', {_A_DAY})
    if redis.call('INCR', KEYS[3]) > {_MOST_A_USER} then return end
    local sums = redis.call('HMGET', KEYS[1], 'count', 'total')
    local fade = 1 - 1 / {_REMEMBERED_LOOKUPS}
    redis.call('HSET', KEYS[1], 'count', (sums[1] or 0) * fade + 1,
        'total', (sums[2] or 0) * fade + ARGV[1])
"""


def unanswered_share() -> float:
    unknown: list[bytes | str | None] = [None, None]
    sums = redis.attempt(lambda client: client.hmget(_NAME, ["count", "total"]), otherwise=unknown)
    return estimate(*(float(each or 0) for each in sums))


def estimate(count: float, total: float) -> float:
    share = (total + _CAUTIOUS_LOOKUPS * CAUTIOUS_SHARE) / (count + _CAUTIOUS_LOOKUPS)
    return min(max(share, LEAST_SHARE), MOST_SHARE)


def shortfall(fit: float, expected: Expectation) -> float:
    """On average 0 for a question that has an entry, and 1 for one that has none."""
    answered = expected.answered - _FLATTERY
    return (answered - fit) / max(answered - expected.unanswered, _SMALLEST_GAP)


def note(user_id: int, query: Query, its_shortfall: float) -> None:
    """A wording counts once a day, and no user can make up most of what is remembered."""
    wording = salted_hmac(_NAME, question_hash(query.plain_text)).hexdigest()[:16]
    names = _NAME, f"{_NAME}:{wording}", f"{_NAME}:user:{user_id}"
    redis.attempt(lambda client: client.eval(_ADD, 3, *names, its_shortfall), otherwise=None)

"""Follow-ups: the rules of `language.turns.followups`, with the embedder to judge the subject."""

from collections.abc import Sequence

from apps.answercache.matching.pair_model import is_calibrated
from apps.language.turns.followups import leans_on
from apps.providers import registry
from apps.providers.query import Query

_RELATED = 0.17


def is_follow_up(question: str, history: Sequence[str]) -> bool:
    return leans_on(question, history, _is_related)


def _is_related(text: str, earlier: Sequence[str]) -> bool:
    """Only the calibrated embedder is asked: it takes a millisecond, and its scale is known."""
    if not is_calibrated(registry.embedder().id):
        return True
    asked = Query(text).vector
    vectors = (Query(turn).vector for turn in earlier)
    return any(asked is None or vector is None or asked @ vector >= _RELATED for vector in vectors)

"""Follow-ups: the rules of `language.turns.followups`, with the embedder to judge the subject."""

from collections.abc import Sequence

from apps.language.turns.followups import leans_on
from apps.providers import registry
from apps.providers.embedding.scale import scale_of
from apps.providers.query import Query

_RELATED = 0.17


def is_follow_up(question: str, history: Sequence[str]) -> bool:
    return leans_on(question, history, _is_related)


def _is_related(text: str, earlier: Sequence[str]) -> bool:
    """Only a local embedder is asked, since it takes a millisecond."""
    embedder = registry.embedder()
    scale = scale_of(embedder) if embedder.id.startswith("local:") else None
    if scale is None:
        return True
    least = scale.raw(_RELATED)
    asked = Query(text).vector
    vectors = (Query(turn).vector for turn in earlier)
    return any(asked is None or vector is None or asked @ vector >= least for vector in vectors)

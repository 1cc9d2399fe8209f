"""When nearness alone shows that a passage bears on a question which shares no word with it.

The figures are the default embedder's cosines, chosen on the tuning questions of
`benchmarks.handbook` and `benchmarks.awareness`.
"""

import math
import re

from apps.providers.embedding.scale import DEFAULT_SCALE, Scale

# Trivia finds a near stranger in a vault on many subjects. A question on the asker's own affairs
# seldom does, and no question does in a vault that keeps to one subject.
_LOWEST_BAR, _RAISED_BY = 0.296, 0.10
_MIXED, _ONE_SUBJECT = 0.08, 0.16
_FEWEST_FACETS, _RISE, _FURTHER_RISE = 24, 0.02, 0.01
_OWN_AFFAIRS = re.compile(r"\b(?:i|me|my|we|our)\b|^(?:is|are) there\b", re.IGNORECASE)


def bar(question: str, facets: int, likeness: float, scale: Scale) -> float:
    """`likeness` is the mean cosine between the vault's facets. The result is a closeness."""
    is_own = _OWN_AFFAIRS.search(question) is not None
    if scale is not DEFAULT_SCALE:
        # A few probes do not show how near another embedder puts strangers.
        return _raised(facets, 1) if is_own else math.inf
    is_mixed = min(max((_ONE_SUBJECT - likeness) / (_ONE_SUBJECT - _MIXED), 0), 1)
    return _raised(facets, 0 if is_own else is_mixed)


def lowest_bar(facets: int) -> float:
    return _raised(facets, 0)


def _raised(facets: int, doubt: float) -> float:
    size = math.log(max(facets / _FEWEST_FACETS, 1))
    cosine = _LOWEST_BAR + _RISE * size + doubt * (_RAISED_BY + _FURTHER_RISE * size)
    return DEFAULT_SCALE.closeness(cosine)

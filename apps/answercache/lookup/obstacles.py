"""What staff wrote, or left undone, that keeps a question from an FAQ entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from apps.answercache.faq.nearby import Neighbour, near_question
from apps.answercache.models import FaqEntry
from apps.providers.query import Query

# An entry that is not served has no matcher to speak for it, so a looser likeness is shown.
_ALIKE, _RELATED = 0.7, 0.55
_UNSERVED_SHOWN = 3


@dataclass(frozen=True)
class Obstacles:
    # Entries that await an answer or are retired, and are no further than the one that won.
    unserved: Sequence[Neighbour] = ()
    # The nearest wording, where it is a counter-example of an entry that did not win.
    counter_examples: Sequence[Neighbour] = ()
    # The nearest wording, once for each entry, where several share it.
    clash: Sequence[Neighbour] = ()


def find_obstacles(query: Query, *, winner_id: UUID | None, is_exact: bool) -> Obstacles:
    served = near_question(query, FaqEntry.objects.served(), least=_ALIKE)
    nearest = [each for each in served if each.hash == served[0].hash]
    holders = [each for each in nearest if not each.is_counter]
    counters = [each for each in nearest if each.is_counter and each.entry.pk != winner_id]
    won_at = max((each.similarity for each in served if each.entry.pk == winner_id), default=0)
    return Obstacles(
        unserved=_unserved(query, nearer_than=won_at),
        counter_examples=[] if is_exact else counters,
        clash=holders if len(holders) > 1 else [],
    )


def _unserved(query: Query, *, nearer_than: float) -> list[Neighbour]:
    entries = FaqEntry.objects.exclude(pk__in=FaqEntry.objects.served())
    nearest: dict[UUID, Neighbour] = {}
    for each in near_question(query, entries, least=_RELATED):
        nearest.setdefault(each.entry.pk, each)
    found = [each for each in nearest.values() if each.similarity >= nearer_than]
    return [each for each in found if not each.is_counter][:_UNSERVED_SHOWN]

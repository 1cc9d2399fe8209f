"""What staff wrote, or left undone, that keeps a question from an FAQ entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from apps.answercache.citing.selectors import withheld
from apps.answercache.faq.nearby import Neighbour, near_question
from apps.answercache.models import CitedPassage, FaqEntry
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
    # Like `unserved`, each with the cited passage that keeps it back.
    withheld: Sequence[tuple[Neighbour, CitedPassage]] = ()


def find_obstacles(query: Query, *, winner_id: UUID | None, is_exact: bool) -> Obstacles:
    served = near_question(query, FaqEntry.objects.served(), least=_ALIKE)
    nearest = [each for each in served if each.hash == served[0].hash]
    holders = [each for each in nearest if not each.is_counter]
    counters = [each for each in nearest if each.is_counter and each.entry.pk != winner_id]
    won_at = max((each.similarity for each in served if each.entry.pk == winner_id), default=0)
    unserved = FaqEntry.objects.exclude(pk__in=FaqEntry.objects.served())
    causes = withheld(is_article=False)
    held = _near(query, FaqEntry.objects.served().filter(pk__in=causes), won_at) if causes else []
    return Obstacles(
        unserved=_near(query, unserved, won_at),
        withheld=[(each, causes[each.entry.pk]) for each in held],
        counter_examples=[] if is_exact else counters,
        clash=holders if len(holders) > 1 else [],
    )


def _near(query: Query, entries: QuerySet[FaqEntry], nearer_than: float) -> list[Neighbour]:
    nearest: dict[UUID, Neighbour] = {}
    for each in near_question(query, entries, least=_RELATED):
        nearest.setdefault(each.entry.pk, each)
    found = [each for each in nearest.values() if each.similarity >= nearer_than]
    return [each for each in found if not each.is_counter][:_UNSERVED_SHOWN]

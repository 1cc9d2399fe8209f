"""Gathers groups of wordings into subjects: different questions on one topic."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction

from apps.console.models import QuestionGroup, Subject
from apps.core import sql
from apps.core.vectors import Matrix, from_binary
from apps.providers import registry
from apps.providers.embedding.scale import scale_named

# The mean cosine between two sets of wordings at which they are one subject.
_SAME_SUBJECT = 0.5
_NEW_PER_RUN = 2000
_MOST_COMPARED = 10_000

_MEANS = """
    SELECT {key}, count(*), halfvec_send(avg(embedding))
    FROM console_askedwording wording JOIN console_questiongroup grouped ON grouped.id = group_id
    WHERE embedder = %s AND subject_id IS {placed} GROUP BY 1
    ORDER BY sum(wording.users) DESC, 1 DESC LIMIT {limit}
"""
_UNPLACED = _MEANS.format(key="group_id", placed="NULL", limit=_NEW_PER_RUN)
_SUBJECTS = _MEANS.format(key="subject_id", placed="NOT NULL", limit=_MOST_COMPARED)


def assign_subjects() -> None:
    """Subjects are kept from run to run, so that links and dismissals hold."""
    embedder_id = registry.embedder().id
    if groups := sql.rows(_UNPLACED, [embedder_id]):
        known = sql.rows(_SUBJECTS, [embedder_id])
        ids, sizes, packed = zip(*known, *groups, strict=True)
        means = np.array([from_binary(mean) for mean in packed])
        leaders = gather(means, sizes, len(known), scale_named(embedder_id).raw(_SAME_SUBJECT))
        _save(ids, leaders, len(known))
    Subject.objects.filter(groups=None).delete()


def gather(means: Matrix, sizes: Sequence[int], known: int, least: float) -> list[int]:
    """For each row, the first row of its subject. The first `known` rows are subjects already.

    A subject that has grown may take in another, so the order of the questions matters little.
    """
    means, weights, leaders = means.copy(), list(sizes), np.arange(len(sizes))
    for newest in range(known, len(sizes)):
        row = newest
        while (other := _nearest(means[: newest + 1], row, least)) is not None:
            row, absorbed = sorted((row, other))
            weights[row] += weights[absorbed]
            means[row] += (means[absorbed] - means[row]) * (weights[absorbed] / weights[row])
            means[absorbed] = np.nan
            leaders[leaders == absorbed] = row
    return [int(leader) for leader in leaders]


def _nearest(means: Matrix, row: int, least: float) -> int | None:
    cosines = means @ means[row]
    near = [int(other) for other in np.flatnonzero(cosines >= least) if other != row]
    return max(near, key=lambda other: cosines[other], default=None)


@transaction.atomic
def _save(ids: Sequence[int], leaders: Sequence[int], known: int) -> None:
    """The first `known` ids are of subjects, and the rest of groups."""
    new = {row: Subject() for row in set(leaders) if row >= known}
    Subject.objects.bulk_create(new.values())
    subject_ids = [new[row].pk if row in new else ids[row] for row in leaders]
    pairs = list(zip(ids, subject_ids, strict=True))
    for old_id, subject_id in pairs[:known]:
        if old_id != subject_id:
            QuestionGroup.objects.filter(subject=old_id).update(subject=subject_id)
    groups = [QuestionGroup(pk=pk, subject_id=subject_id) for pk, subject_id in pairs[known:]]
    QuestionGroup.objects.bulk_update(groups, ["subject"], batch_size=500)

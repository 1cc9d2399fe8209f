"""Topic clusters: assigned as documents arrive, and rebuilt when enough has changed.

Whoever writes a user's clusters holds that user's vault lock.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Count
from numpy.typing import NDArray

from apps.core import sql
from apps.core.vectors import Matrix, Vector, from_binary, literal, unit
from apps.core.versions import bump_own, lock_vault, read_versions
from apps.inventory.extractive import distinct_topics
from apps.inventory.models import DocumentInventory, TopicCluster
from apps.providers import registry
from apps.providers.embedding.scale import presumed_scale, scale_of

# As a `Scale.closeness`: how near a document must be to share a topic.
_SAME_TOPIC = 0.65
# A larger cluster barely moves when one more document joins, so it waits for the rebuild.
_SETTLED_SIZE = 5
_SAMPLED_MEMBERS = 200
_ROUNDS = 12
_TOPICS_IN_A_NAME = 3
_UNNAMED = "Other"

_NEAREST = sql.Prepared("""
    SELECT id, sample_size, -(centroid <#> %s::halfvec) AS similarity, count(*) OVER ()
    FROM inventory_topiccluster WHERE user_id = %s AND embedder = %s
    ORDER BY similarity DESC LIMIT 1
""")
_MEMBERS = """
    SELECT id, topic_tags, embedder, halfvec_send(cluster_centroid)
    FROM inventory_documentinventory WHERE user_id = %s
"""
_LATEST_IN_CLUSTER = f"{_MEMBERS} AND topic_cluster_id = %s ORDER BY id DESC LIMIT %s"
_MOVE = """
    UPDATE inventory_documentinventory SET topic_cluster_id = %s, is_rebalanced = true
    WHERE user_id = %s AND id = ANY(%s)
"""


class Placement(NamedTuple):
    cluster_id: UUID
    needs_refresh: bool


class _Member(NamedTuple):
    id: int
    tags: list[str]
    embedder: str
    centroid: Vector


def place(
    *, user_id: int, centroid: Vector, embedder_id: str, tags: list[str], now: datetime
) -> Placement:
    """Choose the nearest cluster, or start one."""
    nearest = sql.rows(_NEAREST, [literal(centroid), user_id, embedder_id])
    for cluster_id, size, similarity, clusters in nearest:
        is_near = similarity >= presumed_scale(embedder_id).cosine(_SAME_TOPIC)
        if is_near or clusters >= settings.MAX_CLUSTERS:
            return Placement(cluster_id, needs_refresh=is_near and size < _SETTLED_SIZE)
    cluster = TopicCluster.objects.create(
        user_id=user_id,
        name=_name_group([tags]),
        centroid=centroid,
        embedder=embedder_id,
        created_at=now,
    )
    return Placement(cluster.id, needs_refresh=False)


def refresh(*, user_id: int, cluster_id: UUID | None) -> None:
    """Remake the name and centroid from the present members, or drop a cluster that has none."""
    members = _read_members(_LATEST_IN_CLUSTER, [user_id, cluster_id, _SAMPLED_MEMBERS])
    cluster = TopicCluster.objects.filter(user_id=user_id, id__in=[cluster_id])
    if members:
        cluster.update(**_described([m for m in members if m.embedder == members[0].embedder]))
    else:
        cluster.delete()


def users_due_a_rebuild(now: datetime) -> list[int]:
    new = DocumentInventory.objects.filter(is_rebalanced=False).values("user_id")
    grown = new.annotate(n=Count("user_id")).filter(n__gte=settings.RECLUSTER_AFTER_DOCUMENTS)
    month_ago = now - timedelta(days=settings.RECLUSTER_AFTER_DAYS)
    aged = TopicCluster.objects.filter(created_at__lte=month_ago)
    due = grown.values_list("user_id", flat=True).union(aged.values_list("user_id", flat=True))
    quiet_from = now - timedelta(seconds=settings.RECLUSTER_QUIET_SECONDS)
    arrivals = DocumentInventory.objects.filter(indexed_at__gt=quiet_from)
    return [user_id for user_id in due if not arrivals.filter(user_id=user_id).exists()]


def rebuild(*, user_id: int, now: datetime) -> bool:
    """Regroup outside the lock. False if the inventory moved meanwhile: the next beat retries."""
    scale_of(registry.embedder())  # So that the presumed scale is a measured one.
    before = read_versions(user_id)
    groups = _regroup(_read_members(f"{_MEMBERS} ORDER BY id", [user_id]))
    with transaction.atomic():
        lock_vault(user_id)
        if read_versions(user_id).vault != before.vault:
            return False
        old_ids = list(TopicCluster.objects.filter(user_id=user_id).values_list("id", flat=True))
        for members in groups:
            topic = TopicCluster.objects.create(
                user_id=user_id, created_at=now, **_described(members)
            )
            sql.execute(_MOVE, [topic.id, user_id, [member.id for member in members]])
        TopicCluster.objects.filter(id__in=old_ids).delete()
        bump_own("inventory", user_id)
    return True


def group(vectors: Matrix, *, similarity: float, limit: int) -> list[NDArray[np.intp]]:
    """Spherical k-means, with as many groups as it takes to give every vector a near one."""
    centres = _seeds(vectors, similarity, limit)
    labels = (vectors @ centres.T).argmax(axis=1)
    for _ in range(_ROUNDS):
        centres = unit(np.array([vectors[labels == at].mean(axis=0) for at in np.unique(labels)]))
        labels, previous = (vectors @ centres.T).argmax(axis=1), labels
        if np.array_equal(labels, previous):
            break
    return [np.flatnonzero(labels == at) for at in np.unique(labels)]


def _name_group(members_tags: Sequence[Sequence[str]]) -> str:
    """Tags that several members share come first; among equals, those ranked higher."""
    votes: dict[str, float] = defaultdict(float)
    for tags in members_tags:
        for rank, tag in enumerate(tags):
            votes[tag] += 1 + 1 / (rank + 2)
    ranked = sorted(votes, key=votes.__getitem__, reverse=True)
    name = ", ".join(distinct_topics(ranked, _TOPICS_IN_A_NAME)) or _UNNAMED
    return name[0].upper() + name[1:]


def _read_members(statement: str, params: sql.Params) -> list[_Member]:
    found = sql.rows(statement, params)
    return [_Member(id_, tags, made_by, from_binary(data)) for id_, tags, made_by, data in found]


def _regroup(members: Sequence[_Member]) -> list[list[_Member]]:
    groups: list[list[_Member]] = []
    for embedder_id in sorted({member.embedder for member in members}):
        comparable = [member for member in members if member.embedder == embedder_id]
        found = group(
            np.array([member.centroid for member in comparable]),
            similarity=presumed_scale(embedder_id).cosine(_SAME_TOPIC),
            limit=settings.MAX_CLUSTERS,
        )
        groups += [[comparable[at] for at in places] for places in found]
    return groups


def _described(members: Sequence[_Member]) -> dict[str, object]:
    return {
        "name": _name_group([member.tags for member in members]),
        "centroid": unit(np.mean([member.centroid for member in members], axis=0)),
        "embedder": members[0].embedder,
        "sample_size": len(members),
    }


def _seeds(vectors: Matrix, similarity: float, limit: int) -> Matrix:
    # Seeded, so that the same vault always gives the same groups.
    waiting = np.random.default_rng(0).permutation(len(vectors))
    seeds: list[int] = []
    while len(waiting) and len(seeds) < limit:
        seeds.append(waiting[0])
        is_far = vectors @ vectors[waiting[0]] < similarity
        waiting = waiting[1:][is_far[waiting[1:]]]
    return vectors[seeds]

"""Groups the questions that no curated entry answers, whatever their wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.conf import settings
from django.db import transaction

from apps.answercache.matching.pairs import Allowance, Verdict, compare
from apps.console.models import AskedWording, QuestionGroup
from apps.core import sql
from apps.core.vectors import Matrix, Vector, from_binary
from apps.language.turns.stakes import is_high_stakes
from apps.providers import registry
from apps.providers.embedding.scale import scale_named
from apps.providers.query import Query, plain

_NEW_PER_RUN = 2000
_MOST_COMPARED = 30_000
_NEAREST = 3
# A wrong merge costs a curator a glance, so a doubtful pair joins if it is also very close.
_DOUBTFUL_BUT_CLOSE = 0.8
_LONGEST_QUESTION = 500

ASKED = """
    SELECT id, user_id, question_hash, question, created_at FROM chat_lookuplog
    WHERE question <> '' AND created_at >= %(since)s
"""
_UNGROUPED = f"""
    SELECT log.question_hash, log.user_id, log.question FROM chat_lookuplog log JOIN (
        SELECT max(id) AS id FROM ({ASKED}) asked
        WHERE length(question) <= {_LONGEST_QUESTION} AND NOT EXISTS (
            SELECT FROM console_askedwording known WHERE known.question_hash = asked.question_hash
        )
        GROUP BY question_hash ORDER BY count(*) DESC, max(id) DESC LIMIT {_NEW_PER_RUN}
    ) newest USING (id) ORDER BY id
"""
_KNOWN = f"""
    SELECT group_id, text, halfvec_send(embedding) FROM console_askedwording
    ORDER BY users DESC, group_id DESC LIMIT {_MOST_COMPARED}
"""
_COUNT_WORDINGS = f"""
    WITH counted AS (
        SELECT question_hash, count(DISTINCT user_id) AS users FROM ({ASKED}) asked GROUP BY 1
    ), forgotten AS (
        DELETE FROM console_askedwording known
        WHERE NOT EXISTS (SELECT FROM counted WHERE counted.question_hash = known.question_hash)
    )
    UPDATE console_askedwording known SET users = counted.users FROM counted
    WHERE counted.question_hash = known.question_hash AND counted.users <> known.users
"""
_COUNT_GROUPS = f"""
    UPDATE console_questiongroup grouped
    SET asks = counted.asks, users = counted.users, last_asked_at = newest, is_consistent = NULL
    FROM (
        SELECT group_id, count(*) AS asks, count(DISTINCT asked.user_id) AS users,
            max(created_at) AS newest
        FROM ({ASKED}) asked JOIN console_askedwording USING (question_hash) GROUP BY 1
    ) counted
    WHERE grouped.id = group_id
        AND (grouped.asks, last_asked_at) IS DISTINCT FROM (counted.asks, newest)
"""


@dataclass(frozen=True)
class _Member:
    group_id: int
    text: str


def group_questions(*, now: datetime) -> None:
    window = {"since": now - timedelta(days=settings.CANDIDATE_DAYS)}
    AskedWording.objects.exclude(embedder=registry.embedder().id).delete()
    if ungrouped := sql.rows(_UNGROUPED, window):
        _assign(ungrouped)
    with transaction.atomic():
        sql.execute(_COUNT_WORDINGS, window)
        QuestionGroup.objects.filter(wordings=None).delete()
        sql.execute(_COUNT_GROUPS, window)


def _assign(ungrouped: Sequence[tuple[str, int, str]]) -> None:
    new_vectors = registry.embedder().embed([plain(text) for _, _, text in ungrouped])
    known = sql.rows(_KNOWN)
    members = [_Member(group_id, text) for group_id, text, _ in known]
    vectors = np.vstack([*(from_binary(vector) for _, _, vector in known), new_vectors])
    for (question_hash, user_id, text), vector in zip(ungrouped, new_vectors, strict=True):
        group_id = _matching_group(text, vector, members, vectors[: len(members)])
        wording = AskedWording(question_hash, user_id=user_id, text=text, embedding=vector)
        members.append(_Member(_join(wording, group_id), text))


def _matching_group(
    text: str, vector: Vector, members: Sequence[_Member], vectors: Matrix
) -> int | None:
    embedder_id = registry.embedder().id
    asked, cosines = Query(text).adopt(vector, embedder_id), vectors @ vector
    close, allowance = scale_named(embedder_id).raw(_DOUBTFUL_BUT_CLOSE), Allowance()
    for index in np.argsort(-cosines)[:_NEAREST]:
        known = Query(members[index].text).adopt(vectors[index], embedder_id)
        verdict = compare(known, asked, allowance=allowance).verdict
        is_close = verdict is Verdict.UNSURE and cosines[index] >= close
        if verdict is Verdict.SAME or is_close:
            return int(members[index].group_id)
    return None


@transaction.atomic
def _join(wording: AskedWording, group_id: int | None) -> int:
    wording.group_id = group_id or QuestionGroup.objects.create().pk
    wording.embedder = registry.embedder().id
    wording.save()
    if is_high_stakes(wording.text):
        QuestionGroup.objects.filter(pk=wording.group_id).update(is_high_stakes=True)
    return wording.group_id

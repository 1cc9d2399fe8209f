from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.answercache.lookup.admission import Lookup
from apps.answercache.lookup.tiers import EXACT
from apps.answercache.models import AnswerCache, Phrasing
from apps.answercache.quality import hits
from apps.answercache.types import Options
from apps.core.modes import Mode
from apps.providers.run import Run
from tests.answercache.factories import (
    EXPORT,
    EXPORT_LOOSELY,
    EXPORT_REWORDED,
    cached,
    find,
    key_for,
    later,
    published,
)
from tests.support.model_server import Say


def test_an_exact_hit_is_one_query_and_hands_over_its_vector(user):
    entry = cached(user, EXPORT, citations=[{"number": 1, "title": "Notes"}], tokens=90)
    key = key_for(user, "  how can I export my NOTES ")

    with CaptureQueriesContext(connection) as queries:
        hit = Lookup(key, Options(), Run(), timezone.now()).find([EXACT])

    assert len(queries) == 1
    assert (hit.entry_id, hit.is_exact, hit.tokens_saved) == (entry.pk, True, 90)
    assert hit.citations == [{"number": 1, "title": "Notes"}]
    assert (vars(key.query)["vector"] == entry.question_embedding.astype("float16")).all()


@pytest.mark.parametrize("question", [EXPORT, EXPORT_REWORDED])
def test_each_user_gets_their_own_answer(user, other_user, question):
    cached(user, EXPORT, "Alice's.")
    assert find(other_user, question) is None

    cached(other_user, EXPORT, "Bob's.")
    assert [find(who, question).answer for who in (user, other_user)] == ["Alice's.", "Bob's."]


@pytest.mark.parametrize("question", [EXPORT, EXPORT_REWORDED])
def test_an_entry_serves_its_own_context_and_no_deeper_mode(user, question):
    cached(user, EXPORT, mode=Mode.THOUGHTFUL, fingerprint="french")

    served = [mode for mode in Mode if find(user, question, mode=mode, fingerprint="french")]

    assert served == [Mode.QUICK, Mode.THOUGHTFUL]
    assert find(user, question, fingerprint="german") is None


@pytest.mark.parametrize("question", [EXPORT, EXPORT_REWORDED])
def test_the_newest_entry_that_is_deep_enough_wins(user, question):
    cached(user, EXPORT, "Deep.", mode=Mode.COUNCIL)
    cached(user, EXPORT, "Newer.", mode=Mode.THOUGHTFUL)

    assert find(user, question).answer == "Newer."
    assert find(user, question, mode=Mode.COUNCIL).answer == "Deep."


def test_a_global_entry_comes_before_the_users_own(user):
    published(EXPORT, "Staff's.")
    cached(user, EXPORT, "Own.")

    assert find(user, EXPORT).answer == "Staff's."
    assert find(user, EXPORT, include_global=False).answer == "Own."
    assert find(user, EXPORT_REWORDED, include_global=False).answer == "Own."
    assert find(user, EXPORT_REWORDED, include_global=False, include_own=False) is None


def test_an_unsure_match_is_a_miss_without_a_judge(user):
    cached(user, EXPORT)

    assert find(user, EXPORT_LOOSELY) is None


def test_the_next_entry_is_served_when_the_nearest_is_invalid_or_spent(user):
    nearest = cached(user, EXPORT, "Nearest.")
    cached(user, "How could I export my notes?", "Next.")
    ranked = [find(user, EXPORT_REWORDED).answer]

    for spoilt in ({"is_valid": False}, {"is_valid": True, "confidence_score": 0.1}):
        AnswerCache.objects.filter(pk=nearest.pk).update(**spoilt)
        ranked.append(find(user, EXPORT_REWORDED).answer)

    assert ranked == ["Nearest.", "Next.", "Next."]


def test_other_users_nearer_vectors_do_not_hide_this_users_entry(user, other_user):
    mine = cached(user, EXPORT)
    asked = key_for(other_user, EXPORT_REWORDED).query
    theirs = AnswerCache.objects.bulk_create(
        AnswerCache(scope="user", user=other_user, question_hash=number, answer_text="Bob's.")
        for number in range(2000)
    )
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO answercache_phrasing
                (entry_id, user_id, kind, text, question_hash, embedding, embedder, similarity,
                 created_at)
            SELECT unnest(%s), %s, 'question', '', '', %s::halfvec, %s, 1, now()""",
            [[e.pk for e in theirs], other_user.pk, str(asked.vector.tolist()), asked.embedder.id],
        )

    assert find(user, EXPORT_REWORDED).entry_id == mine.pk


@pytest.mark.parametrize("question", [EXPORT, EXPORT_REWORDED])
@pytest.mark.parametrize("make", [cached, lambda user, question: published(question)])
def test_limits_of_zero_are_honoured(user, make, question):
    make(user, EXPORT)

    assert find(user, question, max_age=timedelta(0)) is None
    assert find(user, question, max_age=timedelta(hours=1), min_confidence=0)


def test_min_confidence_is_held_against_the_decayed_score(user):
    cached(user, EXPORT)

    assert find(user, EXPORT, now=later(days=22), min_confidence=0.8).confidence == 0.8
    assert find(user, EXPORT, now=later(days=22), min_confidence=0.81) is None


def test_an_entry_that_is_hit_and_revalidated_still_expires_with_no_sweep(user, model):
    model.default = {"verdict": "applies"}
    entry = cached(user, EXPORT)

    for day in range(9, 90, 10):
        hit = find(user, EXPORT, now=later(days=day))
        hits.record_hit(hit=hit, key=key_for(user, EXPORT), now=later(days=day))

    entry.refresh_from_db()
    assert entry.hit_count == 9
    assert find(user, EXPORT, now=later(days=90)) is None
    assert find(user, EXPORT_REWORDED, now=later(days=90)) is None


def test_a_lookup_counts_nothing(user):
    entry = cached(user, EXPORT)

    assert find(user, EXPORT)
    entry.refresh_from_db()
    assert (entry.hit_count, entry.last_hit_at) == (0, None)


@pytest.mark.parametrize("width", [384, 8])
def test_another_embedders_vectors_are_never_compared(user, model, settings, width):
    entry = cached(user, EXPORT)
    stored = entry.question_embedding
    model.default = {"verdict": "applies"}
    model.embed = lambda text: (
        stored[:width] if "export" in text else [len(text) % 2, 1, *[0] * (width - 2)]
    )
    settings.EMBEDDER = "compatible:other"

    assert find(user, EXPORT).entry_id == entry.pk
    assert find(user, EXPORT_REWORDED) is None


def test_a_hanging_embedder_is_a_miss_and_exact_hits_go_on(user, model, settings):
    settings.EMBEDDER, settings.QUERY_EMBEDDING_SECONDS = "compatible:hanging", 0.05
    model.embedding_handler = lambda asked: Say(hang=True)

    entry = cached(user, EXPORT)

    assert Phrasing.objects.get(entry=entry).embedding is None
    assert find(user, EXPORT_REWORDED) is None
    assert find(user, EXPORT).entry_id == entry.pk


def test_an_embedder_with_one_constant_vector_only_misses(user, model, settings):
    settings.EMBEDDER = "compatible:constant"
    model.embed, model.default = (lambda text: [1.0] * 16), {"verdict": "applies"}
    cached(user, EXPORT)

    assert find(user, "What is the capital of Peru?") is None
    assert not model.requests

"""A program of the first release, with its imports and its calls as they were."""

from django.utils import timezone

from apps.answercache import judge, lookup, usage
from apps.answercache.types import Options
from apps.encyclopedia import drafts
from apps.encyclopedia.integrity import Integrity
from apps.encyclopedia.lookup import Found, find_canonical, find_draft
from apps.providers.query import Query
from apps.providers.run import Run
from tests.answercache.factories import cached
from tests.encyclopedia.factories import ANSWER, QUESTION, REWORDED, canonical, key_for


def terms(user, question=QUESTION):
    return {"key": key_for(user, question), "run": Run(), "now": timezone.now()}


def test_each_tier_of_the_cache_can_be_asked_alone(user):
    entry = cached(user, QUESTION, mode="council")

    assert lookup.find_exact(**terms(user, REWORDED), options=Options()) is None
    assert lookup.find_exact(**terms(user), options=Options()).entry_id == entry.pk
    hit = lookup.find_similar(**terms(user, REWORDED), options=Options())
    usage.record_hit(hit=hit, key=key_for(user, REWORDED), now=timezone.now())

    entry.refresh_from_db()
    assert entry.hit_count == 1


def test_a_canonical_entry_comes_as_found(user):
    entry = canonical()

    assert find_canonical(**terms(user), domain=None) == Found(
        entry.pk, ANSWER, [], 1.0, True, 1.0, False, False, [], is_shared=True
    )


def test_a_draft_can_be_written_without_a_cached_answer_and_withdrawn(user):
    draft_id = drafts.write_draft(
        key=key_for(user),
        domain=None,
        answer=ANSWER,
        citations=[],
        source_document_ids=[],
        searched_vault=False,
        is_private=False,
        integrity=Integrity(0.97, {}),
        now=timezone.now(),
    )

    found = find_draft(**terms(user, REWORDED), domain="")
    assert (found.entry_id, found.integrity, found.needs_review) == (draft_id, 0.97, True)
    drafts.withdraw(user_id=user.pk, question=QUESTION, now=timezone.now())
    assert find_draft(**terms(user), domain="") is None


def test_the_judge_confirms_only_what_applies(db, model):
    model.say({"verdict": "applies"}, {"verdict": "outdated"})
    pair = {"cached_question": "Q", "cached_answer": "A", "asked": Query("Q")}

    assert [judge.confirms(**pair, run=Run()) for _ in range(2)] == [True, False]

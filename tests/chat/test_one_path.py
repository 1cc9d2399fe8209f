"""Whichever tier serves a rewording, it is counted, audited, voted on and tightened alike."""

import pytest
from django.utils import timezone

from apps.answercache.lookup.explain import explain
from apps.answercache.models import AnswerCache, Audit, Flag, Vote
from apps.answercache.quality import audit
from apps.chat.models import LookupLog
from apps.chat.stages.look_up import tiers_by_priority
from apps.chat.writing import lead_ins
from apps.core.sql import release_connection
from apps.encyclopedia import services
from apps.encyclopedia.models import Report
from tests.answercache.factories import EXPORT, EXPORT_LOOSELY, EXPORT_REWORDED, later, published
from tests.chat.support import DEPOSIT, ask, tier
from tests.encyclopedia.factories import act, canonical

SHARED = {
    "similar": lambda: published(EXPORT),
    "canonical": lambda: canonical(EXPORT),
    "draft": lambda: act(services.share, canonical(EXPORT, publish=False).pk),
}


@pytest.fixture(params=SHARED)
def shared(request, db):
    SHARED[request.param]()
    return request.param


def look_up(api, question=EXPORT_REWORDED):
    hit = api.post("/api/v1/cache/lookup", {"question": question}).json()["hit"]
    return hit and hit["tier"]


def measured():
    return audit.wrong_hit_rate(later(days=-1))


def test_a_rewording_is_counted_by_both_routes_and_an_exact_hit_is_not(api, shared):
    assert tier(ask(api, EXPORT_REWORDED)) == look_up(api) == shared
    ask(api, EXPORT)

    assert measured().served == 2
    assert all(LookupLog.objects.values_list("tokens_saved", flat=True))


def test_wrong_hits_that_the_audit_finds_tighten_the_tier(api, shared, model, worker, settings):
    settings.AUDIT_SHARE = 1
    model.default = {"verdict": "different"}

    assert look_up(api) == shared
    for _ in range(20):
        look_up(api)
        worker.drain()

    assert measured().audited_wrong == measured().served >= 5
    assert audit.strictness() > 0
    assert EXPORT in model.requests[0].last
    assert list(Audit.objects.values_list("question", "article").distinct()) == [("", None)]
    assert look_up(api) is None
    assert explain(EXPORT_REWORDED, "", tiers_by_priority()).outcome == "unsure"
    assert look_up(api, EXPORT)


def test_feedback_is_a_vote_and_a_report_and_hides_the_entry(api, other_api, shared):
    url = f"/api/v1/answers/{ask(api, EXPORT_REWORDED)['id']}/feedback"
    for _ in range(2):
        api.post(url, {"verdict": "wrong", "comment": "The menu has moved."})

    assert list(Vote.objects.values_list("is_accepted", flat=True)) == [False]
    assert measured().reported == 1
    complaints = [*Flag.objects.all(), *Report.objects.all()]
    assert [each.comment for each in complaints] == ["The menu has moved."]
    assert (look_up(api), look_up(other_api)) == (None, shared)


@pytest.mark.parametrize("question", [EXPORT_LOOSELY, EXPORT_REWORDED], ids=["lookup", "audit"])
def test_what_the_judge_finds_outdated_goes_before_staff_once(
    api, shared, model, worker, settings, question
):
    settings.AUDIT_SHARE = 1
    model.default = {"verdict": "outdated"}

    for _ in range(2):
        look_up(api, question)
    worker.drain()

    assert [each.user_id for each in (*Flag.objects.all(), *Report.objects.all())] == [None]
    assert look_up(api, EXPORT)


def test_the_test_box_agrees_with_the_routes_and_leaves_no_trace(shared, model):
    asked = (EXPORT, EXPORT_REWORDED, EXPORT_LOOSELY)
    told = [explain(question, "", tiers_by_priority()) for question in asked]

    assert [each.outcome for each in told] == ["exact", "similar", "unsure"]
    assert told[1].winner.tier == shared
    assert (measured().served, model.requests) == (0, [])


def test_an_article_that_staff_change_while_the_judge_reads_it_is_not_served(api, model):
    entry = canonical(EXPORT)

    def retire_then_approve(asked):
        services.retire(entry_id=entry.pk, author_id=None, now=timezone.now())
        release_connection()
        return {"verdict": "applies"}

    model.handler = retire_then_approve

    assert look_up(api, EXPORT_LOOSELY) is None
    assert len(model.requests) == 1


def test_an_answers_own_words_do_not_make_it_quoted_or_uncited(api):
    body = {"question": EXPORT, "answer": f"Quoted from your documents: {lead_ins.UNCITED}"}
    api.post("/api/v1/cache/entries", body)

    facts = ask(api, EXPORT)["metadata"]

    assert facts["cache_hit"]
    assert [facts[name] for name in ("quoted", "uncited", "needs_review")] == [False] * 3


def test_a_quoted_answer_stays_so_whatever_its_text(api, lease):
    ask(api, DEPOSIT, mode="contemplate")
    AnswerCache.objects.update(answer_text="In other words, 800 euros [1].")

    facts = ask(api, DEPOSIT)["metadata"]

    assert (facts["cache_hit"], facts["quoted"]) == (True, True)


def test_a_draft_from_its_own_tier_counts_on_its_cache_entry(api, assistant, lease, settings):
    draft_id = ask(api, DEPOSIT, mode="contemplate")["metadata"]["draft_id"]
    settings.PRIORITY_DRAFT = 2

    again = ask(api, DEPOSIT)
    assert (tier(again), again["metadata"]["draft_id"]) == ("draft", draft_id)
    assert AnswerCache.objects.get().hit_count == 1

    api.post(f"/api/v1/answers/{again['id']}/feedback", {"verdict": "wrong"})
    assert tier(ask(api, DEPOSIT)) == "computed"
    assert api.get("/api/v1/encyclopedia").json()["results"] == []

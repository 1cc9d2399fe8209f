from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from apps.answercache import storing
from apps.answercache.lookup.tiers import EXACT
from apps.answercache.types import Options
from apps.core.errors import Conflict, Invalid, NotFound
from apps.core.modes import Mode
from apps.core.signals import reembed_requested
from apps.encyclopedia import lookup, services
from apps.encyclopedia.models import Entry
from tests.answercache.factories import EXPORT_LOOSELY
from tests.encyclopedia.factories import (
    ANSWER,
    QUESTION,
    REWORDED,
    act,
    canonical,
    drafted,
    find_canonical,
    find_draft,
    key_for,
    look_up,
)
from tests.support.model_server import Say


def test_it_serves_every_user_and_context(user, other_user):
    canonical()

    exact = find_canonical(user, "please how can i export my notes", mode=Mode.COUNCIL)
    similar = find_canonical(other_user, REWORDED, fingerprint="french")

    assert (exact.answer, exact.is_exact, exact.needs_review) == (ANSWER, True, False)
    assert (similar.answer, similar.is_exact) == (ANSWER, False)
    assert find_canonical(user, REWORDED, mode=Mode.COUNCIL) is None


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("What is C++?", "What is C#?"),
        ("护照怎么申请？", "护照丢了怎么办？"),
        ("How do I lock a shared folder?", "How do I unlock a shared folder?"),
    ],
)
def test_lookalike_questions_are_separate_topics(user, written, asked):
    canonical(written, "First.")
    assert find_canonical(user, asked) is None

    canonical(asked, "Second.")
    assert [find_canonical(user, each).answer for each in (written, asked)] == ["First.", "Second."]


def test_domains_are_kept_apart(user):
    canonical("What is a bond?", "A loan.", domain=" Finance")
    canonical("What is a bond?", "A force between atoms.", domain="chemistry")

    assert find_canonical(user, "What is a bond?", domain="FINANCE").answer == "A loan."
    assert find_canonical(user, "What is a bond?", domain=None) is None


@pytest.mark.parametrize(
    "options", [Options(include_global=False), Options(max_age=timedelta(0))], ids=["own", "new"]
)
def test_the_callers_options_are_honoured(user, options):
    canonical()

    assert find_canonical(user, options=options) is None


def test_a_miss_costs_no_query(user, django_assert_num_queries):
    def miss(key):
        return look_up(lookup.CANONICAL, key)

    before = key_for(user, "Why is the sky blue?")
    canonical()
    after = key_for(user, "Why is the sky blue?")
    miss(after)

    with django_assert_num_queries(0):
        assert (miss(before), miss(after)) == (None, None)
    assert "vector" not in vars(before.query)


@pytest.mark.parametrize(
    ("reply", "is_served"),
    [({"verdict": "applies"}, True), ({"verdict": "different"}, False), (Say(status=500), False)],
)
def test_an_unsure_match_goes_to_the_judge(user, model, reply, is_served):
    canonical()
    model.say(reply)

    assert bool(find_canonical(user, EXPORT_LOOSELY)) == is_served
    assert len(model.requests) == 1


def test_publishing_overrides_cached_answers_and_drafts(user, other_user):
    now = timezone.now()
    for asker, question in ((user, QUESTION), (other_user, REWORDED)):
        storing.store(key=key_for(asker, question), answer="The old way.", now=now)
        drafted(asker, question, "The old way.")
    drafted(user, "What is escrow?")

    canonical()

    assert find_draft(user, "What is escrow?")
    for asker, question in ((user, QUESTION), (other_user, REWORDED)):
        assert find_draft(asker, question) is None
        key = key_for(asker, question)
        assert look_up(EXACT, key) is None


def test_edits_are_versions_that_can_be_rolled_back(user):
    entry = canonical()
    canonical(answer="Press E.", entry_id=entry.pk, author_id=user.pk)
    canonical(answer="Press E.", entry_id=entry.pk)
    assert find_canonical(user).answer == "Press E."

    act(services.roll_back, entry.pk, number=1)

    assert find_canonical(user).answer == ANSWER
    history = entry.history.values_list("number", "answer", "author")
    assert list(history) == [(3, ANSWER, None), (2, "Press E.", user.pk), (1, ANSWER, None)]
    with pytest.raises(NotFound):
        act(services.roll_back, entry.pk, number=9)


def test_a_reworded_entry_leaves_its_old_question(user):
    canonical("What does a stamp cost?", entry_id=canonical().pk)

    assert find_canonical(user) is None
    assert find_canonical(user, "What does the stamp cost?").answer == ANSWER


def test_a_topic_has_one_entry_until_it_is_retired(user):
    first = canonical()
    with pytest.raises(Conflict):
        canonical(answer="Another.")

    act(services.retire, first.pk)
    assert find_canonical(user) is None

    canonical(answer="Another.")
    with pytest.raises(Conflict):
        act(services.approve, first.pk)


def test_a_staff_draft_is_served_only_once_shared(user):
    entry = canonical(publish=False)
    assert (find_canonical(user), find_draft(user)) == (None, None)

    act(services.share, entry.pk)

    assert find_draft(user).needs_review


@pytest.mark.parametrize("field", ["question", "answer"])
def test_blank_text_is_refused(db, field):
    with pytest.raises(Invalid) as raised:
        canonical(**{field: " \x00"})

    assert raised.value.field == field


def test_a_report_hides_an_entry_from_its_reporter_until_it_is_corrected(user, other_user):
    entry = canonical()
    for _ in range(2):
        services.report_wrong(user_id=user.pk, entry_id=entry.pk, comment="No.", now=timezone.now())

    assert (find_canonical(user), find_canonical(user, REWORDED)) == (None, None)
    assert find_canonical(other_user).answer == ANSWER
    assert entry.reports.count() == 1

    canonical(answer="Press E.", entry_id=entry.pk)
    assert find_canonical(user).answer == "Press E."


def test_a_new_embedder_keeps_exact_hits_until_entries_are_embedded_again(user, model, settings):
    canonical()
    settings.EMBEDDER = "compatible:same-width"
    model.default = {"verdict": "applies"}
    assert find_canonical(user).is_exact
    assert find_canonical(user, REWORDED) is None

    reembed_requested.send(None, progress=lambda *_: None)

    assert find_canonical(user, REWORDED).answer == ANSWER


def test_a_remote_embedder_is_left_to_the_worker_inside_a_transaction(model, settings, worker):
    settings.EMBEDDER = "compatible:remote"
    with transaction.atomic():
        canonical()
    assert model.embedding_requests == []

    worker.drain()

    assert Entry.objects.get().embedder == "compatible:remote"

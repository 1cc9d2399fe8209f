"""Phrasings and counter-examples that the fast model writes for thin entries."""

import pytest
from django.urls import reverse

from apps.answercache import tasks
from apps.answercache.faq import generation, services
from apps.answercache.faq.content import Content
from apps.answercache.faq.selectors import generated_wordings, load_one
from tests.answercache.factories import find
from tests.answercache.faq.factories import saved_entry, stamp
from tests.answercache.faq.shop import ANSWERS, PASSWORD, REFUND, open_shop
from tests.console.conftest import console, curator  # noqa: F401
from tests.support.model_server import Say

GOOD = ["When will I get my money back?", "refund waiting time"]
BAD = [PASSWORD, "I can't remember my password", "Why is the sky blue?", "", "x" * 400]
COUNTER = "How long do I have to ask for a refund?"


@pytest.fixture
def refund(db, model, settings, worker):
    def handler(asked):
        is_refund = f"<question>{REFUND}" in asked.last
        counters = [COUNTER, "How long does the refund take?"]
        return {"phrasings": GOOD + BAD, "counter_examples": counters} if is_refund else "Prose."

    settings.FAQ_MODEL_PHRASINGS, model.handler = True, handler
    entry = open_shop()[REFUND]
    worker.drain()
    return entry


def written():
    return dict(generated_wordings().values_list("text", "kind"))


def test_only_what_passes_the_checks_is_kept_and_it_is_marked(refund):
    assert written() == dict.fromkeys(GOOD, "generated") | {COUNTER: "gen_counter"}
    assert load_one(refund.pk).content == Content(REFUND, ANSWERS[REFUND])


def test_it_helps_to_match_but_is_never_an_exact_hit(refund, user, settings):
    settings.FAST_MODEL = "none"

    assert not find(user, GOOD[0]).is_exact
    assert find(user, "when do I get my money back").entry_id == refund.pk
    assert find(user, COUNTER) is None


def test_each_entry_is_asked_about_once_and_a_full_one_never(refund, model, worker):
    saved_entry("Where are you?", phrasings=("Your address?", "Where is the shop?", "Location"))
    worker.drain()

    assert len(model.requests) == len(ANSWERS)


def test_an_outage_is_tried_again_later(db, model, settings, worker):
    settings.FAQ_MODEL_PHRASINGS = True
    model.say(Say(status=500), {"phrasings": GOOD, "counter_examples": []})
    saved_entry(REFUND)
    worker.drain()
    assert not written()

    tasks.refit_faq()
    worker.drain()

    assert set(written()) == set(GOOD)


def test_a_new_phrasing_keeps_them_and_a_new_question_does_not(refund):
    services.add_phrasing(entry_id=refund.pk, text=GOOD[0], stamp=stamp())
    assert set(written()) == {GOOD[1], COUNTER}

    services.update_entry(entry_id=refund.pk, content=Content("Why?", "Because."), stamp=stamp())
    assert not written()


def test_staff_see_and_remove_them_for_good(refund, console, worker):  # noqa: F811
    editor = reverse("admin:answercache_answercache_change", args=[refund.pk])
    remove = reverse("admin:faq_remove_generated", args=[refund.pk])
    page = console.get(editor).text
    assert "Written by a model" in page
    assert GOOD[0] in page

    console.post(remove, {"wording": generated_wordings().get(text=GOOD[0]).pk})
    assert set(written()) == {GOOD[1], COUNTER}
    console.post(remove, {"wording": "all"})
    worker.drain()

    assert not written()


def test_the_setting_turns_it_off_and_takes_them_back(refund, settings, worker):
    settings.FAQ_MODEL_PHRASINGS = False

    tasks.refit_faq()
    worker.drain()

    assert not written()


def test_an_entry_that_the_model_refuses_holds_up_no_other(db, model, settings, worker):
    settings.FAQ_MODEL_PHRASINGS = True
    model.default = Say(status=400)

    open_shop()
    worker.drain()
    tasks.refit_faq()
    worker.drain()

    assert {each.last for each in model.requests if REFUND in each.last}
    assert not generation.is_due()

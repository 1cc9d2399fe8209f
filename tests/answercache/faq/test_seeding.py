import pytest
from django.core.management import CommandError, call_command

from apps.answercache.faq import services
from apps.answercache.faq.content import Content
from apps.answercache.models import FaqEntry, Revision
from tests.answercache.factories import cached, find, fitted_model
from tests.answercache.faq.factories import answer_to, live_contents, saved_entry, stamp
from tests.support.model_server import Say

REFUNDS = {"question": "How do refunds work?", "answer": "Within 30 days."}
HOURS = {"question": "When are you open?", "answer": "From nine to five."}


def test_the_builtin_faq_is_served_and_fitted_but_for_operator_facts(seed, user):
    output = seed()

    assert "25 created. In all, 18 served, 7 awaiting an answer." in output
    assert "Warning" not in output
    assert answer_to(user, "What is OSQR?").startswith("I'm OSQR")
    assert "/api/v1/me/export" in answer_to(user, "how can i download my chat history")
    assert answer_to(user, "Is there a free trial?") is None
    assert answer_to(user, "How do I give feedback to an employee?") is None
    assert len(fitted_model().entry_ids) == 18


def test_seeding_again_keeps_edits_and_retirements_and_follows_the_name(seed, settings):
    seed()
    modes, images = (FaqEntry.objects.get(seed_key=key) for key in ("modes", "images"))
    services.update_entry(entry_id=modes.pk, content=Content("Modes?", "Four."), stamp=stamp())
    services.retire_entries(entry_ids=[images.pk], stamp=stamp())
    settings.ASSISTANT_NAME = 'Ada "A" Bot'

    assert "2 kept" in seed()

    live = live_contents()
    assert (len(live), FaqEntry.objects.count()) == (24, 25)
    assert live["Modes?"].answer == "Four."
    assert 'What is Ada "A" Bot?' in live
    assert "OSQR" not in str(live)
    assert seed(None, "--replace").startswith("Global FAQ: 1 restored, 23 unchanged, 1 kept.")


def test_the_builtin_faq_yields_to_a_question_that_staff_wrote_first(seed, user):
    saved_entry("Is there a free trial?", "Yes, for 14 days.")

    assert "24 created, 1 kept" in seed()
    assert answer_to(user, "Is there a free trial?") == "Yes, for 14 days."


def test_a_file_updates_its_entries_and_keeps_the_columns_it_lacks(seed, user):
    seed([{**REFUNDS, "category": "Billing", "phrasings": ["Can I get my money back?"]}, HOURS])

    output = seed([{**REFUNDS, "answer": "Within 60 days."}, HOURS])

    assert "1 updated, 1 unchanged" in output
    assert answer_to(user, "Can I get my money back?") == "Within 60 days."
    assert live_contents()[REFUNDS["question"]].category == "Billing"
    assert Revision.objects.count() == 3


def test_a_file_overrides_what_users_have_cached(seed, user):
    cached(user, REFUNDS["question"], "Never.")

    seed([REFUNDS])

    assert find(user, REFUNDS["question"], include_global=False) is None


def test_replace_retires_the_rest_before_the_cap_is_counted(seed, user, settings):
    settings.CACHE_GLOBAL_LIMIT = 1
    seed([REFUNDS])
    with pytest.raises(CommandError, match="the limit is 1"):
        seed([HOURS])

    assert "1 created, 1 retired" in seed([HOURS], "--replace")
    assert answer_to(user, REFUNDS["question"]) is None
    assert "1 restored, 1 retired" in seed([REFUNDS], "--replace")
    assert answer_to(user, REFUNDS["question"]) == REFUNDS["answer"]
    assert FaqEntry.objects.count() == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"question": f"What is part {n}?", "answer": "A part."} for n in range(201)], "is 200"),
        ([{"question": f"What is part {n}?"} for n in range(201)], "has 201 questions"),
        ([HOURS, {"question": "Why?", "answer": " "}], "Row 2: The answer to “Why.” is empty"),
        ([HOURS, {**HOURS, "answer": "Never."}], "Row 2: Row 1 has the same question"),
        ([], "no entries"),
    ],
)
def test_a_bad_file_writes_nothing(seed, rows, message):
    seed([REFUNDS])

    with pytest.raises(CommandError, match=message):
        seed(rows, "--replace")

    assert list(live_contents()) == [REFUNDS["question"]]


def test_a_missing_file_is_named(db):
    with pytest.raises(CommandError, match=r"Cannot read nowhere\.csv"):
        call_command("seed_global_cache", "nowhere.csv")


def test_a_dry_run_lists_the_changes_and_writes_nothing(seed):
    seed([REFUNDS])

    output = seed([HOURS], "--replace", "--dry-run")

    assert "created  When are you open?" in output
    assert "retired  How do refunds work?" in output
    assert list(live_contents()) == [REFUNDS["question"]]


def test_a_phrasing_under_two_entries_warns_and_is_no_exact_hit(seed, user):
    rows = [
        {**REFUNDS, "phrasings": ["Help me", "help me!", HOURS["question"]]},
        {**HOURS, "phrasings": ["Help me"]},
    ]

    assert "Warning: “Help me” is a wording of" in seed(rows)
    assert not getattr(find(user, "Help me"), "is_exact", False)
    assert answer_to(user, HOURS["question"]) == HOURS["answer"]


def test_a_repeated_row_is_merged(seed):
    output = seed([REFUNDS, {**REFUNDS, "phrasings": ["Can I get my money back?"]}])

    assert "Row 2 repeats the question of Row 1" in output
    assert live_contents()[REFUNDS["question"]].phrasings == ("Can I get my money back?",)


def test_exact_wordings_are_served_while_the_embedder_is_down(seed, user, model, settings):
    settings.EMBEDDER = "compatible:down"
    model.embedding_handler = lambda asked: Say(status=500)

    assert "Only exact wordings are served" in seed([REFUNDS])
    assert answer_to(user, REFUNDS["question"]) == REFUNDS["answer"]

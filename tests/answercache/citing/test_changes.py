"""What becomes of an FAQ entry when the passage that it cites changes."""

import io
from dataclasses import replace

import pytest
from django.core.serializers import serialize
from django.utils import timezone

from apps.answercache.citing.selectors import under_review
from apps.answercache.citing.services import prune_uncited
from apps.answercache.faq import services
from apps.answercache.faq.files import exporting, importing, reading
from apps.answercache.faq.selectors import load_one
from apps.answercache.models import CitedPassage, FaqEntry, Revision
from apps.encyclopedia import rechecking, tasks
from apps.vault.libraries.services import delete_library
from apps.vault.services import delete_document
from tests.answercache.citing.factories import (
    ANSWER,
    CONTRADICTING,
    HARMLESS,
    POLICY,
    QUESTION,
    RETURNS,
    SHIPPING,
    citing_entry,
    passage_of,
    policy,
)
from tests.answercache.factories import find, later
from tests.answercache.faq.factories import answer_to, saved_entry, stamp
from tests.support.model_script import Say
from tests.vault.factories import index, pending_replacement, replace_text


@pytest.fixture
def document(db):
    return policy()


@pytest.fixture
def entry(document):
    return citing_entry(document)


def check_all():
    for passage_id in rechecking.overdue(later(hours=1)):
        rechecking.check(passage_id=passage_id)


def edit(entry, **fields):
    content = replace(load_one(entry.pk).content, **fields)
    services.update_entry(entry_id=entry.pk, content=content, stamp=stamp())


def import_file(content):
    file = reading.read_upload(io.BytesIO(content))
    return importing.import_file(file=file, replaces=False, stamp=stamp())


def test_it_is_withheld_at_once_and_comes_back_if_the_passage_is_still_there(user, document, entry):
    pending_replacement(
        document, f"Welcome.\n\n{SHIPPING.replace('50', '60')}\n\nNew.\n\n{RETURNS}"
    )
    assert find(user, QUESTION) is None
    index(document)
    hit = find(user, QUESTION)
    assert hit.citations[0]["excerpt"] == RETURNS
    assert hit.library_sources == {str(document.pk): document.chunks.get(position=1).pk}
    assert not under_review()


def test_a_failed_replacement_restores_it(user, document, entry):
    pending_replacement(document, CONTRADICTING)
    document.revisions.get(state="waiting").file.delete(save=False)
    while index(document).status != "failed":
        assert find(user, QUESTION) is None
    assert answer_to(user, QUESTION) == ANSWER


def test_a_contradicted_entry_stays_withheld_until_the_text_is_put_back(
    user, document, entry, worker
):
    replace_text(document, CONTRADICTING)
    worker.drain()
    [passage] = under_review()
    assert (passage.finding, find(user, QUESTION)) == ("contradicted", None)
    assert "14 days" in passage.successor.excerpt
    replace_text(document, POLICY)
    assert answer_to(user, QUESTION) == ANSWER
    assert not under_review()


def test_after_a_harmless_edit_it_is_served_with_the_new_text_and_stays_queued(
    user, document, entry, worker
):
    replace_text(document, HARMLESS)
    assert find(user, QUESTION) is None
    worker.drain()
    assert "York" in find(user, QUESTION).citations[0]["excerpt"]
    assert under_review().count() == 1

    replace_text(document, HARMLESS.replace("50 euros", "60 euros"))
    assert find(user, QUESTION).library_sources == {str(document.pk): document.chunks.first().pk}
    replace_text(document, HARMLESS.replace("30 days", "14 days"))
    assert find(user, QUESTION) is None


def test_a_passage_that_was_taken_out_withholds_it(user, document, entry, worker):
    replace_text(document, SHIPPING)
    worker.drain()
    assert under_review().get().obstacle == "the passage was taken out"
    assert find(user, QUESTION) is None


def test_with_nothing_to_check_it_stays_withheld(user, document, entry, settings):
    settings.VERIFIER = ""
    replace_text(document, HARMLESS)
    check_all()
    assert (under_review().get().finding, find(user, QUESTION)) == ("unclear", None)


@pytest.mark.parametrize(
    ("text", "reply", "is_served"),
    [
        (HARMLESS, {"verdict": "contradicted"}, False),
        (HARMLESS, Say(status=500), True),
        (POLICY.replace("well.", "well. Returned items are recycled."), {"verdict": "holds"}, True),
        (POLICY.replace("well.", "well. Returned items are recycled."), "Fine by me.", False),
        (CONTRADICTING, {"verdict": "holds"}, False),
    ],
)
def test_the_judge_settles_doubts_but_not_a_changed_figure(
    user, document, entry, model, text, reply, is_served
):
    replace_text(document, text)
    model.say(reply)
    check_all()
    assert bool(find(user, QUESTION)) == is_served


def test_a_check_says_nothing_of_an_answer_that_was_edited_meanwhile(user, document, entry, model):
    def edit_first(asked):
        edit(entry, answer="Send it to Leeds.")
        return {"verdict": "holds"}

    replace_text(document, HARMLESS)
    model.handler = edit_first
    check_all()
    assert (under_review().get().finding, find(user, QUESTION)) == ("", None)


def test_a_new_answer_is_checked_again(user, document, entry):
    replace_text(document, HARMLESS)
    check_all()
    edit(entry, category="Returns")
    assert find(user, QUESTION)
    edit(entry, answer="Send it to our warehouse in Leeds.")
    check_all()
    assert find(user, QUESTION) is None


def test_beat_finds_a_check_whose_message_was_lost(user, document, entry, worker, settings):
    worker.drain()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("apps.core.redis.is_up", lambda: False)
        replace_text(document, HARMLESS)
    CitedPassage.objects.update(changed_at=later(minutes=-2))
    assert tasks.check_overdue_passages.name in str(settings.CELERY_BEAT_SCHEDULE)
    tasks.check_overdue_passages()
    worker.drain()
    assert answer_to(user, QUESTION) == ANSWER


@pytest.mark.parametrize("whole_library", [False, True])
def test_deletion_erases_the_text_withholds_and_queues(user, document, entry, whole_library):
    replace_text(document, CONTRADICTING)
    check_all()
    if whole_library:
        delete_library(library=document.user.held_library)
    else:
        delete_document(user_id=document.user_id, document_id=document.pk)
    stored = serialize("json", [*CitedPassage.objects.all(), *Revision.objects.all()])
    assert not [word for word in ("warehouse", "Orders", "Policy") if word in stored]
    assert find(user, QUESTION) is None

    services.swap_passage(entry_id=entry.pk, old=under_review().get(), new_id=None, stamp=stamp())
    hit = find(user, QUESTION)
    assert (hit.answer, hit.citations) == (ANSWER.replace(" [1]", ""), [])


def test_a_rollback_brings_back_the_old_passage_and_so_the_review(user, document, entry):
    first = entry.revisions.get()
    replace_text(document, CONTRADICTING)
    edit(entry, answer="14 days.", passage_ids=(under_review().get().successor_id,))
    assert (answer_to(user, QUESTION), under_review().count()) == ("14 days.", 0)
    services.roll_back(revision=first, stamp=stamp())
    check_all()
    assert (find(user, QUESTION), under_review().get().finding) == (None, "contradicted")


def test_a_passage_that_changed_while_the_editor_was_open_is_caught(user, document):
    chosen = passage_of(document)
    replace_text(document, CONTRADICTING)
    saved_entry(QUESTION, ANSWER, passage_ids=(chosen.pk,))
    assert (find(user, QUESTION), under_review().get()) == (None, chosen)


def test_only_passages_that_nothing_needs_are_pruned(document, entry):
    replace_text(document, CONTRADICTING)
    needed, unused = set(CitedPassage.objects.all()), passage_of(document)
    prune_uncited(now=timezone.now())
    assert set(CitedPassage.objects.all()) == {*needed, unused}
    prune_uncited(now=later(days=8))
    assert set(CitedPassage.objects.all()) == needed


@pytest.mark.parametrize("kind", exporting.FORMATS)
def test_an_export_keeps_its_citations_here_and_is_withheld_elsewhere(user, entry, kind):
    other = saved_entry("Where is the office?")
    file = exporting.FORMATS[kind]([load_one(each.pk).content for each in (entry, other)])
    assert import_file(file).summary == "2 unchanged"
    assert find(user, QUESTION).citations

    FaqEntry.objects.all().delete()
    CitedPassage.objects.all().delete()
    [warning] = import_file(file).warnings
    assert "cited a library" in warning
    assert (find(user, QUESTION), under_review().count()) == (None, 1)
    assert find(user, "Where is the office?")

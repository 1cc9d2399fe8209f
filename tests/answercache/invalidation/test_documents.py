import pytest

from apps.answercache.models import AnswerCache, Phrasing
from apps.vault.services import delete_document
from tests.answercache.factories import cached, find, triggers
from tests.vault.factories import index, indexed_document, pending_replacement, replace_text

DEPOSIT = "What is the deposit on the flat?"
UNRELATED = "Why is the sky blue?"


@pytest.fixture
def lease(user):
    return indexed_document(user, "Lease", "The deposit on the flat is 800 euros.")


def test_a_change_invalidates_at_once_with_celery_stopped(user, lease):
    entry = cached(user, DEPOSIT, "800 euros.", sources=[lease])
    cached(user, UNRELATED)

    pending_replacement(lease, "The deposit on the flat is 950 euros.")

    assert find(user, DEPOSIT) is None
    assert find(user, "What's the deposit on the flat?") is None
    assert list(entry.events.values_list("trigger_type", "trigger_source")) == [
        ("document_change", str(lease.pk))
    ]
    assert find(user, UNRELATED)


def test_deletion_erases_every_entry_that_ever_cited_the_document(user, lease):
    citations = [{"document_id": lease.pk, "excerpt": "is 800 euros"}]
    earlier = cached(user, DEPOSIT, "800 euros.", citations=citations)
    replace_text(lease, "The deposit on the flat is 950 euros.")
    current = cached(user, "Is the deposit 950?", "950 euros.", sources=[lease])

    delete_document(user_id=user.pk, document_id=lease.pk)

    texts = AnswerCache.objects.values_list("question_text", "answer_text", "citations")
    assert list(texts) == [("", "", [])] * 2
    assert not Phrasing.objects.exists()
    assert (triggers(earlier), triggers(current)) == (["document_change"], ["document_deleted"])


def test_a_new_document_drops_not_found_and_answers_on_its_topic_only(user, other_user):
    not_found = cached(user, "Who signed it off?", searched_vault=True, found_nothing=True)
    on_topic = cached(user, "How much do tenants pay up front as security?")
    cached(user, UNRELATED)
    cached(other_user, DEPOSIT, found_nothing=True)

    indexed_document(user, "Lease", "The tenant pays a security deposit of 800 euros in advance.")

    assert triggers(not_found) == triggers(on_topic) == ["document_added"]
    assert find(user, UNRELATED)
    assert find(other_user, DEPOSIT)


def test_one_relevant_line_in_a_passage_on_something_else_is_enough(user):
    entry = cached(user, "What is the gate code?")
    text = "Knead the rye dough, let it rise overnight and bake it in a hot oven. " * 6

    indexed_document(user, "Bread", f"{text}The gate code is 4471.")

    assert triggers(entry) == ["document_added"]


def test_terms_decide_for_a_question_with_no_usable_vector(user):
    on_topic, unrelated = cached(user, "Is a deposit refundable?"), cached(user, UNRELATED)
    Phrasing.objects.update(embedder="local:older")

    indexed_document(user, "Lease", "The deposit on the flat is 800 euros.")

    assert (triggers(on_topic), triggers(unrelated)) == (["document_added"], [])


def test_not_found_goes_when_a_failed_replacement_brings_the_old_text_back(user, lease):
    pending_replacement(lease, "\x0c \x0c .")
    entry = cached(user, "Who signed it off?", searched_vault=True, found_nothing=True)

    assert index(lease).searchable
    assert triggers(entry) == ["document_added"]


@pytest.mark.parametrize(
    ("verdict", "expected"), [("outdated", ["semantic_conflict"]), ("applies", [])]
)
def test_the_judge_reads_a_fairly_near_passage_for_a_conflict(
    user, model, worker, settings, verdict, expected
):
    settings.CACHE_TOPIC_SIMILARITY, settings.CACHE_CONFLICT_SIMILARITY = 0.95, 0.3
    entry = cached(user, "Are pets allowed?", "Yes.")
    from_vault = cached(user, "Can I have a pet?", "Yes.", searched_vault=True)
    cached(user, UNRELATED)
    model.handler = lambda asked: {"verdict": verdict} if "<stored_answer>" in asked.last else None

    indexed_document(user, "Rules", "Residents may not keep dogs or cats.")
    assert (triggers(entry), triggers(from_vault)) == ([], ["document_added"])

    assert worker.drain().count("apps.answercache.tasks.check_conflict") == 1
    assert triggers(entry) == expected

import pytest

from apps.core.versions import read_versions
from apps.inventory.listing import answer_listing, long_date, requested_topic
from apps.providers.query import Query
from tests.inventory.factories import small_vault


def listing(user, question):
    return answer_listing(user_id=user.pk, query=Query(question), versions=read_versions(user.pk))


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("What documents do I have on tax law?", "tax law"),
        ("which files do we have that mention Berlin", "berlin"),
        ("Do I have any notes about bees in my vault?", "bees"),
        ("Which of my documents are about insurance?", "insurance"),
        ("Please list my documents on C++.", "c++"),
        ("What documents do I have?", ""),
        ("What’s in my vault?", ""),
        ("How many files have I uploaded?", ""),
        ("What have I uploaded?", ""),
        ("List documents about travel", "travel"),
        ("Do I have anything about bees?", "bees"),
        ("What documents do I need for a visa?", None),
        ("What documents do I have to bring?", None),
        ("What is my vault?", None),
        ("How do I list my documents?", None),
        ("Which files do I have on rent and what do they say?", None),
    ],
)
def test_requests_for_a_list(question, topic):
    assert requested_topic(question) == topic


def test_a_topic_lists_titles_and_dates_but_no_text(user):
    lease, *_ = small_vault(user)

    found = listing(user, "What documents do I have on renting a flat?")

    assert [document.id for document in found.documents] == [lease.id]
    assert f"“Lease” ({long_date(lease.created_at)})" in found.text
    assert "800" not in found.text


def test_everything_nothing_and_no_vault(user, other_user):
    small_vault(user)

    assert listing(user, "What is in my vault?").text.startswith("You have 3 documents:")
    assert listing(user, "What documents do I have on medieval France?").documents == []
    assert "no indexed documents" in listing(other_user, "What documents do I have on rent?").text
    assert listing(user, "How much is the deposit?") is None

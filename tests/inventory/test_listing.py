from apps.core.versions import read_versions
from apps.inventory.listing import answer_listing, long_date
from apps.providers.query import Query
from tests.inventory.factories import small_vault


def listing(user, question):
    return answer_listing(user_id=user.pk, query=Query(question), versions=read_versions(user.pk))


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

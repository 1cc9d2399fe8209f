import pytest

from apps.language.own_documents.listing import requested_topic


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

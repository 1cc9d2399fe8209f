import pytest

from apps.language.own_documents.subject import read_request, search_text


@pytest.mark.parametrize(
    "request_text",
    [
        "Check my notes on the boiler warranty",
        "Could you please search my documents for the boiler warranty",
        "According to my documents, the boiler warranty",
        "What do my notes say about the boiler warranty",
        "what does the file I uploaded say about the boiler warranty",
        "Look in my files and tell me about the boiler warranty",
        "What did I write about the boiler warranty",
        "Is there anything in my vault about the boiler warranty",
        "the boiler warranty, based on my uploaded files",
        "Tell me about the boiler warranty",
    ],
)
def test_instructions_are_not_searched_for(request_text):
    assert search_text(request_text) == "the boiler warranty"


@pytest.mark.parametrize(
    "text", ["How many notes are in an octave?", "Who signed in the document room?", "in my notes"]
)
def test_a_question_without_instructions_is_left_alone(text):
    assert search_text(text) == text


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Summarise my lease.", "my lease"),
        ("Can you give me a short summary of “Q3 plan”?", "Q3 plan"),
        ("What does Q3 plan say?", "Q3 plan"),
        ("What's in budget.xlsx?", "budget.xlsx"),
        ("Explain everything about the lease", "the lease"),
        ("What are the key points?", ""),
    ],
)
def test_a_request_for_an_overview_is_recognised(text, subject):
    request = read_request(text)
    assert (request.wants_overview, request.subject) == (True, subject)

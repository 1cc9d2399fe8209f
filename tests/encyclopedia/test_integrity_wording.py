"""Answers as an assistant words them: each passes, and fails once a fact in it is changed."""

import pytest

from apps.encyclopedia import integrity

LEASE = (
    "This agreement is made between Harriet Okafor (the landlord) and Tom Brandt (the tenant). "
    "The tenancy starts on 1 March 2024 and runs for twelve months. "
    "The monthly rent is 950 euros. A deposit of 1,900 euros is held by the Deposit Service. "
    "Pets are not allowed without consent. Repairs above 200 euros are paid by the owner. "
    "The boiler reheats after 47 minutes."
)
ANSWERS = [
    ("How much is the rent?", "Based on your lease, the rent is €950 per month. [1]", "950", "200"),
    ("Who is my landlord?", "Your landlord is Harriet Okafor [1].", "Harriet Okafor", "Tom Brandt"),
    ("Who is the tenant?", "The answer is Tom Brandt [1].", "Tom Brandt", "Harriet Okafor"),
    ("How long does the tenancy run?", "Twelve months [1]", "Twelve months", "1 March 2024"),
    ("When does it start?", "Sure! The tenancy begins on **1 March 2024** [1].", "March", "May"),
    ("Can I have a dog?", "No. Pets are not allowed without consent [1].", "are not", "are"),
    ("Are pets allowed?", "No, pets aren't allowed without consent [1].", "No,", "Yes,"),
    ("Who pays for repairs?", "Repairs over 200 euros are paid by the owner [1].", "over", "under"),
    ("", "After 47 minutes, the boiler reheats [1]. I hope this helps!", "minutes", "hours"),
    ("", "- **Deposit:** 1,900 euros [1]\n\nLet me know if you need more.", "1,900", "950"),
    ("", "In short, the rent is 950 euros [1].", "In short", "According to Tom Brandt"),
]


def passes(answer, question):
    found = integrity.score(answer=answer, evidence={1: LEASE}, is_complete=True, question=question)
    return found.score == 1


@pytest.mark.parametrize(("question", "answer", "fact", "other"), ANSWERS)
def test_it_passes_until_a_fact_is_changed(question, answer, fact, other):
    assert passes(answer, question)
    assert not passes(answer.replace(fact, other), question)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much is parking?", "950 euros [1]"),
        ("What is the monthly rent?", "The answer is the monthly rent [1]."),
        ("How much is the rent?", "Sure! Let me know if you need more."),
    ],
)
def test_what_does_not_answer_fails(question, answer):
    assert not passes(answer, question)


@pytest.mark.parametrize(
    ("name", "is_backed"), [("Harriet Okafor", True), ("Harriet Service", False)]
)
def test_a_name_made_of_parts_of_two_fails_in_a_long_answer(name, is_backed):
    answer = (
        "The monthly rent is 950 euros [1]. Pets are not allowed without consent [1]. "
        "The boiler reheats after 47 minutes [1]. "
        f"You have an agreement with {name}, who as landlord gives consent to pets [1]."
    )
    assert passes(answer, "") is is_backed

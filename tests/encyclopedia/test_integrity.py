import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.encyclopedia import integrity
from apps.language.sentences import sentences

GATE = 0.95
LEASE = (
    "The deposit is 800 euros, and the monthly rent is 950 euros. "
    "Pets are not allowed in the flat. Maria Keller manages the building. "
    "She inspects the boiler every March. The landlord pays for repairs to the roof. "
    "The tenant must give two months of notice. Rent is due."
)
SENTENCES = sentences(LEASE)
EVIDENCE = {1: LEASE, 2: "Parking costs 40 euros a month."}
PANEL = [
    "Canberra is the capital of Australia. It was chosen in 1908 as a compromise.",
    "Australia's capital is Canberra, not Sydney. The site was chosen in 1908.",
    "The capital city is Canberra, which lies inland.",
]


def score(answer, evidence=EVIDENCE, **options):
    return integrity.score(answer=answer, evidence=evidence, **{"is_complete": True, **options})


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("", "The deposit is 800 euros [1]."),
        ("How much is the deposit?", "According to your lease, the deposit is **€800**. [1]"),
        ("How much is the deposit?", "You need to put down a deposit of 800 euros [1]."),
        ("How much is the deposit?", "800 euros [1]"),
        ("What is the rent?", "Rent comes to 950 euros monthly [1]."),
        ("Can I keep a cat?", "No, pets aren't permitted in the flat [1]."),
        ("Who checks the boiler?", "Maria Keller inspects the boiler every March [1]."),
        ("Who runs the building?", "The building is managed by Maria Keller [1]."),
        ("Who pays for the roof?", "Roof repairs are paid for by the landlord [1]."),
        ("How much notice is needed?", "The tenant has to give 2 months' notice [1]."),
        ("", "Here is what I found:\n- The deposit is 800 euros [1]\n- Parking costs 40 euros [2]"),
        ("", "The deposit is 800 euros [1], and parking costs 40 euros a month [2]."),
    ],
)
def test_quotes_and_honest_paraphrases_pass(question, answer):
    assert score(answer, question=question).score == 1


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("", "The deposit is 850 euros [1]."),
        ("", "The deposit is 950 euros [1]."),
        ("", "The deposit is 950 euros, and the monthly rent is 800 euros [1]."),
        ("", "The deposit is 800 dollars [1]."),
        ("How much is the deposit?", "950 euros [1]"),
        ("Is the deposit 700 euros?", "Yes, the deposit is 700 euros [1]."),
        ("", "Pets are allowed in the flat [1]."),
        ("", "The landlord does not pay for repairs to the roof [1]."),
        ("", "The tenant pays for repairs to the roof [1]."),
        ("Who pays for the roof?", "Roof repairs are paid for by the tenant [1]."),
        ("Does Anna Roth manage the building?", "Anna Roth manages the building [1]."),
        ("", "She inspects the boiler every June [1]."),
        ("", "The deposit is 800 euros [2]."),
        ("", "The deposit is 800 euros [9]."),
        ("", "The deposit is 800 euros."),
        ("", "The deposit is 800 euros [1]. It is returned with interest."),
        ("", "The deposit is 800 euros [1]. " * 40 + "Smoking is fine [1]."),
        ("", "[1]"),
    ],
    ids=lambda text: text[-45:],
)
def test_a_changed_fact_or_a_bad_citation_fails(question, answer):
    assert score(answer, question=question).score < GATE


@pytest.mark.parametrize(
    ("options", "part"), [({"is_complete": False}, "complete"), ({"disputed": True}, "agreement")]
)
def test_the_parts_show_what_held_a_supported_answer_back(options, part):
    found = score("The deposit is 800 euros [1].", **options)

    assert [name for name, value in found.parts.items() if value < 1] == [part]
    assert found.score < GATE


@pytest.mark.parametrize(
    ("answer", "panel", "passes"),
    [
        ("The capital of Australia is Canberra.", PANEL, True),
        ("The capital of Australia is Canberra. It was chosen in 1908.", PANEL, True),
        ("The capital of Australia is Sydney.", PANEL, False),
        ("The capital of Australia is Canberra. It has a monorail.", PANEL, False),
        ("The capital of Australia is Canberra.", PANEL[:1], False),
        ("The capital of Australia is Canberra.", [], False),
    ],
    ids=["agreed", "most agree", "differs", "adds a claim", "one seat", "alone"],
)
def test_with_no_evidence_a_claim_needs_most_of_a_panel(answer, panel, passes):
    found = score(answer, {}, panel=panel, question="What is the capital of Australia?")

    assert (found.score >= GATE) == passes


def test_a_panel_cannot_outvote_the_cited_source():
    answer = "The deposit is 950 euros [1]."

    assert score(answer, panel=[answer] * 3).score < GATE


def test_other_scripts_are_checked_as_written():
    evidence = {1: "押金是八百欧元。租金是九百欧元。"}

    assert score("押金是八百欧元[1]。", evidence).score == 1
    assert score("押金是九百欧元[1]。", evidence).score < GATE


@given(st.lists(st.sampled_from(SENTENCES), min_size=1), st.sampled_from(SENTENCES))
def test_whole_sentences_of_the_source_pass_whatever_was_asked(quoted, question):
    answer = "\n".join(f"{sentence} [1]" for sentence in quoted)

    assert score(answer, question=question).score == 1


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_only_the_sources_own_number_passes(stated, actual):
    evidence = {1: f"The fee is {actual:,} euros."}

    assert score(f"The fee is {actual} euros [1].", evidence).score == 1
    assert (score(f"The fee is {stated} euros [1].", evidence).score == 1) == (stated == actual)


@given(*[st.lists(st.sampled_from([*LEASE.split(), "[1]", "\n", "*", "é", ""])).map(" ".join)] * 3)
def test_any_text_gets_a_score(answer, source, question):
    assert 0 <= score(answer, {1: source}, panel=[source] * 2, question=question).score <= 1

import pytest

from apps.core.modes import Mode
from apps.escalation.decisions import Action, Decision
from apps.escalation.rules import RULES, Reason
from tests.escalation.factories import DEPOSIT, decision_for
from tests.inventory.factories import lease_of, small_vault

GENERAL = "Who painted the Sistine Chapel?"
REQUEST = "Search my documents for the deposit"

CASES = [
    (Mode.QUICK, DEPOSIT, Action.NONE, None),
    (Mode.QUICK, REQUEST, Action.UNAVAILABLE, Reason.EXPLICIT_REFERENCE),
    (Mode.THOUGHTFUL, REQUEST, Action.READ, Reason.EXPLICIT_REFERENCE),
    (Mode.THOUGHTFUL, "Is my lease fair?", Action.OFFER, Reason.DOCUMENT_MENTIONED),
    (Mode.THOUGHTFUL, "Should I pay the deposit?", Action.OFFER, Reason.HIGH_STAKES_DETECTED),
    (Mode.THOUGHTFUL, "Which rent did we agree on?", Action.OFFER, Reason.PRIOR_WORK_EXISTS),
    (Mode.THOUGHTFUL, DEPOSIT, Action.OFFER, Reason.HIGH_TOPIC_OVERLAP),
    (Mode.THOUGHTFUL, GENERAL, Action.NONE, None),
    (Mode.THOUGHTFUL, "Should I learn Italian?", Action.NONE, None),
    (Mode.THOUGHTFUL, "Can you search my documents?", Action.NONE, None),
    (Mode.CONTEMPLATE, DEPOSIT, Action.READ, Reason.MODE_REQUIRES),
    (Mode.CONTEMPLATE, GENERAL, Action.NONE, None),
    (Mode.CONTEMPLATE, f"Don't read my files. {DEPOSIT}", Action.NONE, None),
    (Mode.COUNCIL, GENERAL, Action.READ, Reason.MODE_REQUIRES),
]


def test_each_mode_and_reason(user):
    small_vault(user)

    for mode, question, action, reason in CASES:
        decision = decision_for(user, question, mode)
        assert (decision.action, decision.reason) == (action, reason), (mode, question)
    assert [rule.reason for rule in RULES] == list(Reason)


def test_quick_does_no_scan(user, django_assert_num_queries):
    lease_of(user)

    with django_assert_num_queries(1):
        assert decision_for(user, mode=Mode.QUICK).documents == []


def test_choosing_documents_is_consent(user):
    _, baking, _ = small_vault(user)

    chosen = decision_for(user, document_ids=[baking.id])

    assert chosen == Decision(Action.READ, Reason.EXPLICIT_REFERENCE, [])
    assert decision_for(user, DEPOSIT, Mode.QUICK, [baking.id]).action == Action.UNAVAILABLE


def test_an_empty_vault_is_read_only_on_request(user, other_user):
    lease_of(other_user)

    assert decision_for(user, mode=Mode.COUNCIL) == Decision(Action.NONE)
    assert decision_for(user, REQUEST).action == Action.READ


def test_the_awareness_route(user, api, other_api):
    lease = lease_of(user)

    found = api.post("/api/v1/awareness", {"question": DEPOSIT}).json()

    assert (found["should_escalate"], found["reason"]) == (True, "high_topic_overlap")
    [document] = found["documents"]
    assert (document["id"], document["title"]) == (str(lease.id), "Lease")
    assert 0.5 < document["score"] <= 1
    assert other_api.post("/api/v1/awareness", {"question": DEPOSIT}).json() == {
        "should_escalate": False,
        "action": "none",
        "reason": None,
        "documents": [],
    }


@pytest.mark.parametrize("body", [{}, {"question": "\x00"}, {"question": 7}, {"question": " "}])
def test_a_bad_question_is_named(api, body):
    response = api.post("/api/v1/awareness", body)

    assert (response.status_code, response.json()["error"]["field"]) == (400, "question")

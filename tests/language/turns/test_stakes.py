from apps.language.turns.stakes import is_high_stakes


def test_high_stakes_are_decisions_commitments_and_analyses():
    weighty = ["Should I sign?", "Compare the two offers", "We're about to renew", "Research bees"]

    assert all(map(is_high_stakes, weighty))
    assert not any(map(is_high_stakes, ["What is the rent?", "Who funds cancer research?"]))

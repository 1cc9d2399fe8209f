import io

import pytest
from django.core.management import CommandError, call_command

from apps.providers import registry
from apps.providers.embedding.scale import scale_of
from apps.providers.health import verifier_problem

MULTILINGUAL = "local:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PREMISE = "The landlord repairs the roof every spring."


@pytest.fixture
def broken(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    settings.VERIFIER = str(tmp_path)


def test_it_tells_what_follows_from_what_does_not():
    infer = registry.verifier().infer

    assert infer(PREMISE, "The roof is repaired by the landlord.").entailment > 0.9
    assert infer(PREMISE, "The landlord never repairs the roof.").contradiction > 0.9
    assert infer(PREMISE, "The landlord owns a red car.").entailment < 0.1


@pytest.mark.parametrize("text", ["", "\ud800\x00", "word " * 5000])
def test_any_text_gets_chances_that_add_up(text):
    verifier = registry.verifier()

    for each in (verifier.infer(text, PREMISE), *verifier.both_ways(PREMISE, text)):
        assert sum(vars(each).values()) == pytest.approx(1)


def test_health_says_that_it_is_off_without_calling_that_a_fault(client, db, settings):
    before = client.get("/healthz").json()
    settings.VERIFIER = ""
    after = client.get("/healthz").json()

    assert before["components"]["verifier"] == {"ok": True, "problem": None}
    assert not after["components"]["verifier"]["ok"]
    assert "DEPTHAWARE_VERIFIER is off" in after["components"]["verifier"]["problem"]
    assert after["status"] == before["status"]


def test_one_that_is_not_fetched_yet_says_so(broken):
    assert "not been fetched" in verifier_problem()


def test_a_failed_fetch_is_named_by_the_command_and_by_health(broken):
    with pytest.raises(CommandError, match="Could not fetch the verifier"):
        call_command("fetch_verifier")

    assert "Could not fetch the verifier" in verifier_problem()


def test_prepare_goes_on_without_it(broken, db):
    output, errors = io.StringIO(), io.StringIO()

    call_command("prepare", stdout=output, stderr=errors)

    assert "Could not fetch the verifier" in errors.getvalue()
    assert "Created the user" in output.getvalue()


def test_the_same_loader_runs_the_multilingual_embedder(settings):
    settings.EMBEDDER = MULTILINGUAL
    embedder = registry.embedder()

    german, chinese, other = embedder.embed(
        ["Wie hoch ist die Miete?", "房租是多少？", "Ein Hund."]
    )

    assert german @ chinese > german @ other + 0.4
    assert scale_of(embedder).tells_answers

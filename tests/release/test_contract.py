"""A program written against a release keeps working. Additions never fail here."""

from copy import deepcopy

import pytest

from tests.release.surface import reading, signatures, snapshot
from tests.release.surface.comparing import breaches

SECTIONS = [
    *("routes", "api", "api_required", "models", "commands", "commands_required"),
    *("settings", "tasks", "modules", "names", "signatures"),
]
# No other app used these, and they need not stay importable.
DROPPED_MODULES = ["apps.core.mojibake"]

ASK = "POST /api/v1/ask request application/json"
ANSWER = "POST /api/v1/ask response 200 application/json"


@pytest.fixture(scope="module")
def released(release):
    surface = snapshot.load(release)
    for path in DROPPED_MODULES:
        surface["modules"].pop(path, None)
    return surface


@pytest.fixture(scope="module")
def today(released):
    return reading.read_today(released)


@pytest.mark.parametrize("section", SECTIONS)
def test_the_released_surface_is_kept(released, today, section):
    assert released[section]
    if found := breaches(section, released, today):
        pytest.fail("\n".join(found), pytrace=False)


@pytest.mark.parametrize(
    ("section", "name", "fact"),
    [
        ("routes", "/api/v1/ask", "DELETE"),
        ("api", ASK, "colour:string"),
        ("api", ASK, "question:integer"),
        ("api", ASK, "mode=hasty"),
        ("api", ANSWER, "metadata.usage.cost:number"),
        ("api", "GET /api/v1/documents parameters", "query/colour:string"),
        ("models", "accounts.User", "shoe_size"),
        ("commands", "restore", "--force:switch"),
        ("settings", "environment", "DEPTHAWARE_COLOUR"),
        ("settings", "django", "COLOUR"),
        ("tasks", "apps.chat.tasks.prune_log", "days"),
        ("names", "apps.core.modes:Mode", "HASTY"),
        ("names", "apps.core.versions:Versions", "weather"),
        ("signatures", "apps.core.versions:read_versions", "colour"),
    ],
)
def test_a_lost_fact_is_named(released, today, section, name, fact):
    doctored = {section: {name: [*released[section][name], fact]}}

    assert breaches(section, doctored, today) == [f"{name}: {fact} is gone"]


def test_a_lost_name_is_named():
    lost = {
        "routes": "/api/v1/guess",
        "api": "POST /api/v1/ask response 418 application/json",
        "models": "chat.Whisper",
        "commands": "guess",
        "tasks": "apps.chat.tasks.guess",
        "modules": "apps.chat.guessing",
        "names": "apps.core.modes:Guess",
        "signatures": "apps.core.modes:Mode.guess",
    }
    doctored = {section: {name: []} for section, name in lost.items()}
    today = reading.read_today(doctored)

    for section, name in lost.items():
        assert breaches(section, doctored, today) == [f"{name}: is gone"]


@pytest.mark.parametrize(
    ("section", "name", "needed"),
    [("api_required", ASK, "question"), ("commands_required", "restore", "1#file")],
)
def test_a_new_requirement_is_named(released, today, section, name, needed):
    doctored = released | {section: {name: []}}

    assert breaches(section, doctored, today) == [f"{name}: {needed} is newly required"]


def test_additions_pass(released):
    grown = deepcopy(released)
    for section in SECTIONS:
        grown[section]["new"] = ["anything"]
    grown["api"][ASK] += ["style:object", "style.tone:string"]
    grown["api_required"][ASK] += ["style.tone"]
    grown["tasks"]["apps.chat.tasks.prune_log"] += ["days="]

    assert [each for section in SECTIONS for each in breaches(section, released, grown)] == []


@pytest.mark.parametrize(
    ("function", "problems"),
    [
        (lambda a, b=1, *, c: None, []),
        (lambda a=0, b=1, c=2, *more, d=3, **others: None, []),
        (lambda a, *, c: None, ["b is gone"]),
        (lambda b=1, a=0, *, c: None, ["a has moved", "b has moved"]),
        (lambda a, *, b=1, c: None, ["b has moved"]),
        (lambda a, /, b=1, *, c: None, ["a can no longer be named"]),
        (lambda a, b, *, c: None, ["b is newly required"]),
        (lambda a, b=1, *, c, d: None, ["d is newly required"]),
    ],
)
def test_a_function_must_accept_its_old_calls(function, problems):
    old = ["a", "b=", "*", "c"]

    assert list(signatures.breaks(old, signatures.describe(function))) == problems

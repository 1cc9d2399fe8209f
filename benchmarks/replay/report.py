"""The replay's tables: cost against the baseline, conversations, other mixes, and Quick's mean."""

import json
import statistics
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from io import StringIO
from pathlib import Path

from django.core.management import call_command

from benchmarks.harness import print_table, verdict
from benchmarks.replay.model import FAQ_WORDS, Role, ScriptedModel, prose
from benchmarks.replay.run import (
    BASELINE_PASSAGES,
    Asker,
    Result,
    ask,
    ask_baseline,
    play,
    play_quick,
)
from benchmarks.replay.stream import USERS, Edit, Kind, Mix, Stream, make_stream


def _mix(*shares: int) -> Mix:
    return dict(zip(Kind, shares, strict=True))


# Percent of FAQ, general, lookalike, vault, repeated and reworded questions.
STANDARD = _mix(20, 22, 3, 20, 20, 15)
OTHER_MIXES = {
    "help desk": _mix(50, 12, 2, 8, 20, 8),
    "few repeats": _mix(15, 50, 5, 20, 5, 5),
    "documents first": _mix(10, 16, 2, 45, 17, 10),
}
_TURNS = 4
_SLOW_SECONDS = 3.0


@dataclass(frozen=True)
class Played:
    results: list[Result]
    model: ScriptedModel

    @property
    def tokens(self) -> float:
        return self.model.tokens.total() / len(self.results)

    @property
    def repeat_hits(self) -> float:
        return _share(each.is_hit and not each.is_wrong for each in self.results if each.is_repeat)

    @property
    def searches(self) -> float:
        return _share(each.searched for each in self.results)

    @property
    def gold(self) -> float:
        return _share(each.has_gold for each in self.results if each.question.fact)

    @property
    def stale(self) -> int:
        return sum(each.is_stale for each in self.results)

    @property
    def wrong(self) -> str:
        hits = sum(each.is_hit or each.is_wrong for each in self.results)
        return f"{sum(each.is_wrong for each in self.results)} of {hits}"

    def right_hits(self, kind: Kind) -> str:
        own = [each for each in self.results if each.question.kind is kind]
        return f"{_share(each.is_hit and not each.is_wrong for each in own):.0%} of {len(own)}"


@dataclass(frozen=True)
class Target:
    name: str
    wanted: str
    form: str
    measure: Callable[[Played, Played], float]
    is_met: Callable[[float], bool]

    def cell(self, played: Played, baseline: Played) -> str:
        value = self.measure(played, baseline)
        return f"{value:{self.form}}, {verdict(self.is_met(value))}"


SAVED = Target(
    "Tokens saved", "40%", ".0%", lambda p, b: 1 - p.tokens / b.tokens, lambda v: v >= 0.4
)
# Nearly half of its questions must be searched for, so less is asked of it.
SAVED_ON_DOCUMENTS = replace(SAVED, wanted="30%", is_met=lambda v: v >= 0.3)
TARGETS = (
    Target(
        "Right hits on repeats", "over 60%", ".0%", lambda p, _: p.repeat_hits, lambda v: v > 0.6
    ),
    Target("Tokens a question", "under 1,200", ",.0f", lambda p, _: p.tokens, lambda v: v < 1200),
    SAVED,
    Target("Vault searched", "under 30%", ".0%", lambda p, _: p.searches, lambda v: v < 0.3),
    Target("Stale answers", "0", "d", lambda p, _: p.stale, lambda v: v == 0),
    Target("Gold against baseline", "90%", ".0%", lambda p, b: p.gold / b.gold, lambda v: v >= 0.9),
)


class Report:
    def __init__(self, data: Path, questions: int, seed: int) -> None:
        self._data, self._questions, self._seed = data, questions, seed
        _load_faq(data / "faq" / "banking77.json")

    @cached_property
    def _standard(self) -> Stream:
        return make_stream(self._data, STANDARD, self._questions, self._seed)

    def conversations(self) -> None:
        print(f"Each user's questions in conversations of {_TURNS}.\n")
        self.cost(_TURNS)

    def cost(self, turns: int = 1) -> None:
        baseline = _played(self._standard, ask_baseline, has_judge=False, turns=turns)
        both = [_played(self._standard, ask, has_judge=has, turns=turns) for has in (True, False)]
        edits = sum(isinstance(step, Edit) for step in self._standard.steps)
        print(
            f"{len(baseline.results)} questions of {USERS} users in Thoughtful, and {edits} edits: "
            f"{_describe(STANDARD)}. The model is scripted. The baseline reads "
            f"{BASELINE_PASSAGES} passages a question.\n"
        )
        rows = [[t.name, t.wanted, *(t.cell(each, baseline) for each in both)] for t in TARGETS]
        print_table(["Measure", "Target", "Judge", "No judge"], rows)
        _print_details({"Judge": both[0], "No judge": both[1], "Baseline": baseline})

    def mixes(self, only: str | None = None) -> None:
        if only and only not in OTHER_MIXES:
            raise SystemExit(f"No such mix. Choose from: {', '.join(OTHER_MIXES)}.")
        rows, details = [], {}
        for name in [only] if only else OTHER_MIXES:
            mix = OTHER_MIXES[name]
            stream = make_stream(self._data, mix, self._questions, self._seed)
            baseline = _played(stream, ask_baseline, has_judge=False)
            played = _played(stream, ask, has_judge=True)
            shares = "/".join(map(str, mix.values()))
            saved = SAVED_ON_DOCUMENTS if name == "documents first" else SAVED
            cells = [(saved if t is SAVED else t).cell(played, baseline) for t in TARGETS]
            rows.append([name, shares, *cells, played.wrong])
            details |= {name: played, f"{name}, baseline": baseline}
        print_table(["Mix", "/".join(Kind), *(t.name for t in TARGETS), "Wrong hits"], rows)
        _print_details(details)

    def quick(self, verdict_seconds: Iterable[float]) -> None:
        print(f"Quick, on the questions that need no vault. An answer takes {_SLOW_SECONDS} s.\n")
        measures = ["Mean (target: under 1.5 s)", "Hits", "Median hit", "Answers stopped"]
        print_table(["A verdict takes", *measures], map(self._quick_row, verdict_seconds))

    def _quick_row(self, verdict_seconds: float) -> list[str]:
        model = ScriptedModel({Role.ANSWER: _SLOW_SECONDS, Role.JUDGE: verdict_seconds})
        results = play_quick(self._standard, model, has_judge=verdict_seconds > 0)
        mean = statistics.mean(each.seconds for each in results)
        hits = [each.seconds for each in results if each.is_hit]
        return [
            f"{verdict_seconds} s" if verdict_seconds else "no judge",
            f"{mean:.2f} s, {verdict(mean < 1.5)}",
            f"{len(hits) / len(results):.0%} of {len(results)}",
            f"{statistics.median(hits) * 1000:.0f} ms",
            str(model.calls[Role.ANSWER] - (len(results) - len(hits))),
        ]


def _played(stream: Stream, asker: Asker, *, has_judge: bool, turns: int = 1) -> Played:
    model = ScriptedModel()
    return Played(play(stream, model, asker, has_judge=has_judge, turns=turns), model)


def _print_details(plays: dict[str, Played]) -> None:
    columns = [_details(each) for each in plays.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["Detail", *plays], rows)


def _details(played: Played) -> dict[str, str]:
    results, tokens = played.results, played.model.tokens
    on_vault = _share(each.was_offered for each in results if each.question.kind is Kind.VAULT)
    elsewhere = _share(each.was_offered for each in results if not each.question.fact)
    kinds = (Kind.FAQ, Kind.REPEATED, Kind.REWORDED)
    return {
        **{f"Right hits, {kind}": played.right_hits(kind) for kind in kinds},
        "Wrong hits": played.wrong,
        "Offers on new vault questions": f"{on_vault:.0%}",
        "Offers on other questions": f"{elsewhere:.0%}",
        "Gold sentence reaches the answer": f"{played.gold:.0%}",
        "Model calls a question": f"{played.model.calls.total() / len(results):.2f}",
        "Judge calls": str(played.model.calls[Role.JUDGE]),
        "Right hits in all": str(sum(each.is_hit and not each.is_wrong for each in results)),
        **{f"Tokens a question, {role}": f"{tokens[role] / len(results):,.0f}" for role in Role},
    }


def _load_faq(path: Path) -> None:
    """The file's answers are placeholders, and a judge pays to read real ones."""
    entries = json.loads(path.read_text(encoding="utf-8"))
    written = [{**entry, "answer": f"{entry['answer']} {prose(FAQ_WORDS)}"} for entry in entries]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(written, file)
        file.flush()
        call_command("seed_global_cache", file.name, stdout=StringIO(), stderr=StringIO())


def _describe(mix: Mix) -> str:
    return ", ".join(f"{share}% {kind}" for kind, share in mix.items())


def _share(flags: Iterable[bool]) -> float:
    return statistics.mean(map(float, flags))

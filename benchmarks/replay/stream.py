"""A seeded stream of questions and document edits, with what is true of each."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from benchmarks.harness import read_jsonl
from benchmarks.matching.data import Pair, read_pairs

USERS = 4
QUESTIONS_PER_EDIT = 50

_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)")
_NEXT_DIGIT = str.maketrans("0123456789", "1234567890")


class Kind(StrEnum):
    FAQ = "FAQ"
    GENERAL = "general"
    LOOKALIKE = "lookalike"
    VAULT = "vault"
    REPEATED = "repeated"
    REWORDED = "reworded"


Mix = Mapping[Kind, int]


@dataclass(frozen=True)
class Fact:
    title: str
    sentence: int
    answer: str


@dataclass(frozen=True)
class Question:
    user: int
    kind: Kind
    text: str
    # How a right answer begins. Questions that mean the same share it.
    label: str
    # Questions of one topic may meet in the cache.
    topic: str
    fact: Fact | None = None
    # The sentence that holds the fact, as the document has it at this point.
    gold: str = ""


@dataclass(frozen=True)
class Edit:
    user: int
    title: str
    text: str
    old_sentence: str


@dataclass(frozen=True)
class Stream:
    # For each user, titles and texts before any edit.
    vaults: list[dict[str, str]]
    steps: list[Question | Edit]


@dataclass
class _Person:
    number: int
    sentences: dict[str, list[str]]
    unasked_facts: list[tuple[str, Fact]]
    asked: list[Question] = field(default_factory=list)
    rewordings: list[Question] = field(default_factory=list)
    lookalikes: list[Question] = field(default_factory=list)


def make_stream(data: Path, mix: Mix, questions: int, seed: int) -> Stream:
    writer = _Writer(data, mix, random.Random(seed))
    vaults = [
        {title: "".join(sentences) for title, sentences in person.sentences.items()}
        for person in writer.people
    ]
    return Stream(vaults, list(writer.steps(questions)))


class _Writer:
    def __init__(self, data: Path, mix: Mix, chance: random.Random) -> None:
        self._mix, self._chance = mix, chance
        self._faq = self._shuffled(read_jsonl(data / "faq" / "banking77-queries.jsonl"))
        self._pairs = {name: self._held_out(data, name) for name in ("comqa", "quora", "ambignq")}
        self._used: set[str] = set()
        articles = self._shuffled(read_jsonl(data / "vault" / "xquad-documents.jsonl"))
        rows = self._shuffled(read_jsonl(data / "vault" / "xquad-questions.jsonl"))
        self.people = [_person(n, articles[n::USERS], rows) for n in range(USERS)]

    def steps(self, questions: int) -> Iterator[Question | Edit]:
        # Dealt, not drawn, so that every stream has exactly the stated shares.
        deck = [kind for kind, share in self._mix.items() for _ in range(share * questions // 100)]
        kinds = self._shuffled(deck)
        edit_after = QUESTIONS_PER_EDIT
        for number in range(len(kinds)):
            person, kind = self._next_possible(kinds)
            if kind is Kind.REPEATED and number >= edit_after and _editable(person):
                edit_after += QUESTIONS_PER_EDIT
                yield from self._edit_and_ask_again(person)
            else:
                yield _with_gold(person, self._question(person, kind))

    def _next_possible(self, kinds: list[Kind]) -> tuple[_Person, Kind]:
        """A question that refers to an earlier one waits until somebody has asked that."""
        for place, kind in enumerate(kinds):
            if able := [person for person in self.people if _can_ask(person, kind)]:
                return self._chance.choice(able), kinds.pop(place)
        raise SystemExit("This mix has too few new questions, or the data too few rows for it.")

    def _question(self, person: _Person, kind: Kind) -> Question:
        if kind is Kind.REPEATED:
            return replace(self._chance.choice(person.asked), kind=kind)
        if kind is Kind.FAQ:
            row = self._faq.pop()
            question = Question(person.number, kind, row["question"], row["answer"], row["answer"])
        elif kind is Kind.VAULT:
            text, fact = person.unasked_facts.pop()
            question = Question(person.number, kind, text, self._label(text), fact.title, fact)
        elif kind is Kind.GENERAL:
            question = self._general(person)
        else:
            waiting = person.rewordings if kind is Kind.REWORDED else person.lookalikes
            question = waiting.pop(self._chance.randrange(len(waiting)))
        person.asked.append(question)
        return question

    def _general(self, person: _Person) -> Question:
        """The first of a pair. Its second may come later, as a rewording or as a lookalike."""
        owed = sum(len(each.rewordings) for each in self.people) * self._mix[Kind.LOOKALIKE]
        ready = sum(len(each.lookalikes) for each in self.people) * self._mix[Kind.REWORDED]
        pair = self._unused("ambignq" if ready < owed else self._chance.choice(["comqa", "quora"]))
        label = self._label(pair.cached)
        first = Question(person.number, Kind.GENERAL, pair.cached, label, label)
        if pair.is_same:
            self._used.add(pair.asked.casefold())
            person.rewordings.append(replace(first, kind=Kind.REWORDED, text=pair.asked))
        else:
            other = {"text": pair.asked, "label": self._label(pair.asked)}
            person.lookalikes.append(replace(first, kind=Kind.LOOKALIKE, **other))
        return first

    def _edit_and_ask_again(self, person: _Person) -> Iterator[Question | Edit]:
        """Changes a number that the user was told, which is where a stale answer would show."""
        question = self._chance.choice(_editable(person))
        sentences, place = person.sentences[question.fact.title], question.fact.sentence
        old = sentences[place]
        sentences[place] = old.translate(_NEXT_DIGIT)
        yield Edit(person.number, question.fact.title, "".join(sentences), old.strip())
        yield _with_gold(person, replace(question, kind=Kind.REPEATED))

    def _unused(self, source: str) -> Pair:
        while True:
            pair = self._pairs[source].pop()
            if self._used.isdisjoint({pair.cached.casefold(), pair.asked.casefold()}):
                return pair

    def _label(self, text: str) -> str:
        self._used.add(text.casefold())
        return f"Answer {len(self._used)}."

    def _held_out(self, data: Path, source: str) -> list[Pair]:
        _, pairs = read_pairs(data, source)
        return self._shuffled([pair for pair in pairs if pair.is_same or source == "ambignq"])

    def _shuffled(self, rows: list) -> list:
        return self._chance.sample(rows, len(rows))


def _person(number: int, articles: list[dict], rows: list[dict]) -> _Person:
    titles = {article["id"]: article["title"] for article in articles}
    sentences = {article["title"]: _SENTENCE_END.split(article["text"]) for article in articles}
    own = [(row, titles[row["documents"][0]]) for row in rows if row["documents"][0] in titles]
    facts = [(row["question"], _find_fact(row, title, sentences[title])) for row, title in own]
    return _Person(number, sentences, [(text, fact) for text, fact in facts if fact])


def _find_fact(row: dict, title: str, sentences: list[str]) -> Fact | None:
    """Of the sentences that hold the answer, the one that shares most words with the question."""
    words = set(re.findall(r"\w+", row["question"].lower()))
    overlaps = [
        (len(words.intersection(re.findall(r"\w+", sentence.lower()))), place)
        for place, sentence in enumerate(sentences)
        if row["answer"] in sentence
    ]
    return Fact(title, max(overlaps)[1], row["answer"]) if overlaps else None


def _can_ask(person: _Person, kind: Kind) -> bool:
    needs = {
        Kind.REPEATED: person.asked,
        Kind.REWORDED: person.rewordings,
        Kind.LOOKALIKE: person.lookalikes,
        Kind.VAULT: person.unasked_facts,
    }
    return bool(needs.get(kind, True))


def _editable(person: _Person) -> list[Question]:
    return [each for each in person.asked if each.fact and re.search("[0-9]", each.fact.answer)]


def _with_gold(person: _Person, question: Question) -> Question:
    if fact := question.fact:
        return replace(question, gold=person.sentences[fact.title][fact.sentence].strip())
    return question

"""A scripted model that costs what a real one would, and knows only what it is shown.

- Tokens are counted from what is sent and written, tool and reply schemas included.
- An answer has 120 words, or 40 and the gold sentence if that sentence is in the prompt.
- As the agent it searches, searches once more by text if the gold sentence did not come back,
  and then reports that sentence or gives up.
- As the judge it knows the labels, but refuses 10% of true matches and passes 5% of false ones.
- Every question stands alone, so it rewrites none, and finds that no answer used its history.
"""

import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import cycle, islice

from apps.core.text import estimate_tokens
from benchmarks.replay.stream import Question
from tests.support.model_server import Asked, Say, call_tool

ANSWER_WORDS = 120
FAQ_WORDS = 60

_WORDS_BESIDE_A_QUOTE = 40
_SUMMARY_WORDS = 50
_MISSES_TRUE_MATCH = 0.10
_PASSES_FALSE_MATCH = 0.05
_TOKENS_A_MESSAGE = 4
_PROSE = "These ordinary words stand in for the explanation that a capable model would write here."


class Role(StrEnum):
    ANSWER = "answers"
    AGENT = "agent"
    JUDGE = "judge"
    SUMMARY = "summaries"
    REWRITE = "rewrites"
    FREEING = "freeing"


@dataclass
class ScriptedModel:
    seconds: dict[Role, float] = field(default_factory=dict)
    tokens: Counter[Role] = field(default_factory=Counter)
    calls: Counter[Role] = field(default_factory=Counter)
    _questions: dict[str, Question] = field(default_factory=dict)

    def expect(self, question: Question) -> None:
        self._questions[_spaced(question.text)] = question

    def __call__(self, asked: Asked) -> Say:
        role = _role(asked)
        roles = {Role.ANSWER: self._answer, Role.AGENT: self._research, Role.JUDGE: self._judge}
        roles |= {
            Role.REWRITE: _leave_unchanged,
            Role.FREEING: lambda _: {"conversation": "unused"},
        }
        say = Say.of(roles.get(role, _summarise)(asked))
        say.usage, say.delay = _usage(asked, say), self.seconds.get(role, 0)
        self.tokens[role] += sum(say.usage)
        self.calls[role] += 1
        return say

    def _answer(self, asked: Asked) -> str:
        question = self._question_ending(asked.last)
        if quote := _quote(question, asked.last):
            return f"{question.label} {quote} {prose(_WORDS_BESIDE_A_QUOTE)}"
        return f"{question.label} {prose(ANSWER_WORDS)}"

    def _research(self, asked: Asked) -> Say | str:
        question = self._question_ending(asked.messages[0][1])
        if quote := _quote(question, asked.text):
            return quote
        searches = len(asked.tool_results)
        if searches == 0:
            return call_tool("search_knowledge", query=question.text)
        if searches == 1:
            return call_tool("search_knowledge", query=question.text, method="text")
        return "NOT_FOUND"

    def _judge(self, asked: Asked) -> dict[str, str]:
        if "<new_question>" not in asked.last:
            # A check of a new passage against an answer; no edit here contradicts one.
            return {"verdict": "different"}
        question = self._question_ending(_between("new_question", asked.last))
        is_same = _between("stored_answer", asked.last).startswith(question.label)
        luck = zlib.crc32(asked.last.encode()) / 2**32
        applies = luck >= _MISSES_TRUE_MATCH if is_same else luck < _PASSES_FALSE_MATCH
        return {"verdict": "applies" if applies else "different"}

    def _question_ending(self, prompt: str) -> Question:
        endings = filter(_spaced(prompt).endswith, list(self._questions))
        return self._questions[max(endings, key=len)]


def prose(words: int) -> str:
    return " ".join(islice(cycle(_PROSE.split()), words))


def holds(text: str, sentence: str) -> bool:
    return bool(sentence) and _plain(sentence) in _plain(text)


def _role(asked: Asked) -> Role:
    if asked.tools:
        return Role.AGENT
    if not asked.json_schema:
        return Role.ANSWER
    by_field = {"verdict": Role.JUDGE, "question": Role.REWRITE, "conversation": Role.FREEING}
    return by_field.get(next(iter(asked.json_schema["properties"])), Role.SUMMARY)


def _leave_unchanged(asked: Asked) -> dict[str, str]:
    return {"question": _between("last_message", asked.last)}


def _quote(question: Question, prompt: str) -> str:
    """The gold sentence with the marker of the passage or the note that holds it."""
    passages = re.findall(r"<passage>(\[\d+\])(.*?)</passage>", prompt, re.DOTALL)
    notes = re.findall(r"(.*?)(\[\d+\])", _between("research_notes", prompt), re.DOTALL)
    for marker, text in [*passages, *map(reversed, notes)]:
        if holds(text, question.gold):
            return f"{question.gold} {marker}"
    return ""


def _summarise(asked: Asked) -> dict[str, object]:
    opening = _between("excerpt", asked.last).split()[:_SUMMARY_WORDS]
    common = Counter(re.findall(r"[a-z]{7,}", asked.last.replace("excerpt>", "").lower()))
    tags = [_between("title", asked.last), *(word for word, _ in common.most_common(4))]
    return {"summary": " ".join(opening), "tags": tags}


def _usage(asked: Asked, say: Say) -> tuple[int, int]:
    messages = asked.body["messages"]
    calls = [message.get("tool_calls") for message in messages]
    structures = [asked.body.get("tools"), asked.body.get("response_format"), *calls]
    sent = asked.text + "".join(json.dumps(each) for each in structures if each)
    written = say.text + "".join(name + arguments for name, arguments in say.calls)
    return estimate_tokens(sent) + _TOKENS_A_MESSAGE * len(messages), estimate_tokens(written)


def _between(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _spaced(text: str) -> str:
    return " ".join(text.replace("&lt;", "<").split())


def _plain(text: str) -> str:
    """Without a document's own bracketed numbers, which the product strips from quotes."""
    return _spaced(re.sub(r"\[\d+\]", "", text)).replace(" ", "")

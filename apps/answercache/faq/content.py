"""What staff write in a global entry, and the rules for it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

from apps.core.errors import Invalid
from apps.core.text import check_length, clean, one_line
from apps.language.normalize import normalize

# A spreadsheet cell holds 32,767 characters, and every entry must fit in an export.
LONGEST_TEXT = 32_000
LONGEST_CATEGORY = 100
LONGEST_KEY = 100
MOST_PHRASINGS = 500

_CONTROLS = re.compile("\x1b\\[[0-9;]*m|[\x01-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Content:
    """With no answer, an entry awaits one and is not served."""

    question: str
    answer: str = ""
    category: str = ""
    phrasings: tuple[str, ...] = ()
    counter_examples: tuple[str, ...] = ()
    is_pinned: bool = False
    review_on: date | None = None
    # What a file knows the entry by, however its question is worded.
    key: str = ""
    # Of `CitedPassage`.
    passage_ids: tuple[int, ...] = ()

    @property
    def wordings(self) -> tuple[str, ...]:
        return (self.question, *self.phrasings)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"review_on": self.review_on and self.review_on.isoformat()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Content":
        review_on = data["review_on"] and date.fromisoformat(data["review_on"])
        names = ("phrasings", "counter_examples", "passage_ids")
        lists = {name: tuple(data.get(name, ())) for name in names}
        return replace(cls(**data), review_on=review_on, **lists)  # type: ignore[arg-type]


def tidied(content: Content) -> Content:
    """The form that is stored: trimmed, and with each wording once."""
    question = _one_line(content.question)
    _, *phrasings = _distinct([question, *filter(has_words, map(_one_line, content.phrasings))])
    counter_examples = _distinct(filter(has_words, map(_one_line, content.counter_examples)))
    return replace(
        content,
        question=question,
        answer=_printable(content.answer).strip(),
        category=_one_line(content.category),
        key=_one_line(content.key),
        phrasings=tuple(phrasings),
        counter_examples=tuple(counter_examples),
    )


def checked(content: Content) -> Content:
    """Tidy the content, or raise `Invalid` naming the field at fault."""
    content = tidied(content)
    if not has_words(content.question):
        raise Invalid("The question is empty.", code="blank", field="question")
    check_length("question", content.question, LONGEST_TEXT)
    check_length("answer", content.answer, LONGEST_TEXT)
    check_length("category", content.category, LONGEST_CATEGORY)
    check_length("key", content.key, LONGEST_KEY)
    _check_list("phrasings", content.phrasings)
    _check_list("counter_examples", content.counter_examples)
    _check_counter_examples(content)
    return content


def has_words(text: str) -> bool:
    return bool(normalize(text).strip("\u200c\u200d"))


def _printable(text: str) -> str:
    return _CONTROLS.sub("", "\n".join(clean(text).splitlines()))


def _one_line(text: str) -> str:
    return one_line(_printable(text))


def _distinct(texts: Iterable[str]) -> list[str]:
    firsts: dict[str, str] = {}
    for text in texts:
        firsts.setdefault(normalize(text), text)
    return list(firsts.values())


def _check_list(field: str, texts: tuple[str, ...]) -> None:
    if len(texts) > MOST_PHRASINGS:
        message = f"There are {len(texts):,} {field}; the limit is {MOST_PHRASINGS}."
        raise Invalid(message, code="too_long", field=field)
    check_length(field, "\n".join(texts), LONGEST_TEXT)


def _check_counter_examples(content: Content) -> None:
    wordings = set(map(normalize, content.wordings))
    for text in content.counter_examples:
        if normalize(text) in wordings:
            message = f"“{text}” is both a wording of this entry and a counter-example."
            raise Invalid(message, field="counter_examples")

"""Citations, suggestions and the offer as text, for clients that show nothing else."""

import re
from typing import Any

from apps.chat.writing.room import Room
from apps.language.citations import place_of_citation
from apps.providers.types import Stop

_RULE = "\n\n---\n\n"
_SOURCES = "**Sources**"
_HOW_TO_REPLY = "Reply yes or no."
_SUGGESTIONS = "**Did you mean one of these?** Reply with its number."
_FOOTER = re.compile(
    rf"{_RULE}(?:{re.escape(_SOURCES)}(?:\n+- \[\d+\] .*)+|.* {re.escape(_HOW_TO_REPLY)}"
    rf"|{re.escape(_SUGGESTIONS)}(?:\n+\d\. .*)+)\s*\Z"
)
_UNLIMITED = Room()
_MARKUP = re.compile(r"[\\`*\[\]<>]")


def footer(answer: dict[str, Any], room: Room = _UNLIMITED) -> str:
    """What a client's limits leave room for. The offer is the last to go."""
    if room.max_tokens and answer["metadata"]["stop"] == Stop.CUT_OFF:
        return ""
    kept = ""
    for section in reversed(_sections(answer)):
        if room.holds(answer.get("answer", ""), section + kept):
            kept = section + kept
    return kept


def _sections(answer: dict[str, Any]) -> list[str]:
    sections = []
    if citations := answer["citations"]:
        sections.append("\n".join([f"{_SOURCES}\n", *map(_source_line, citations)]))
    if answer.get("suggestions") and answer["metadata"].get("unanswered"):
        numbered = enumerate(answer["suggestions"], 1)
        lines = (f"{number}. {_as_text(each['question'])}" for number, each in numbered)
        sections.append("\n".join([f"{_SUGGESTIONS}\n", *lines]))
    if offer := answer["offer"]:
        sections.append(f"{_as_text(offer['prompt'])} {_HOW_TO_REPLY}")
    return [_RULE + section for section in sections]


def without_footer(text: str) -> str:
    """The answer as we stored it, by which its turn is found again."""
    while (start := text.rfind(_RULE)) >= 0 and _FOOTER.match(text, start):
        text = text[:start]
    return text


def _source_line(citation: dict[str, Any]) -> str:
    return f"- [{citation['number']}] {_as_text(place_of_citation(citation))}"


def _as_text(text: str) -> str:
    """Clients render Markdown, and a document's title must not become a link or an image."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

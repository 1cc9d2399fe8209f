"""Takes a deleted document's words out of a past answer. What a model wrote stays."""

import re
from collections.abc import Mapping
from uuid import UUID

from apps.chat.models import KnowledgeSource, Turn
from apps.chat.writing import lead_ins

DELETED_TITLE = "Deleted document"
_DELETED_QUOTE = "(deleted)"
_DELETED_LIST = "This list named a document that has since been deleted."
# Each quote ends a line with its marker. Code stands in a fence, with the marker below it.
_QUOTE = re.compile(
    r"(?P<start>\s*(?:> )?)(?:(?P<fence>`{3,})\n.*?\n(?P=fence)\n|.+? )\[(?P<number>\d+)\]$",
    re.DOTALL | re.MULTILINE,
)
_ERASED = {"title": DELETED_TITLE, "path": "", "heading": "", "excerpt": "", "page": None}


def erase_from(turn: Turn, titles: Mapping[UUID, str]) -> None:
    """`titles` has each deleted document's, or an empty one where that is no longer known."""
    deleted = set(map(str, titles))
    numbers = {cited["number"] for cited in turn.citations if cited["document_id"] in deleted}
    erased = {**_ERASED, "deleted": True}
    turn.citations = [
        {**cited, **erased} if cited["number"] in numbers else cited for cited in turn.citations
    ]
    if turn.unchecked:
        turn.unchecked["material"]["evidence"] = {}
    if turn.metadata.get("quoted") or turn.metadata.get("uncited"):
        turn.answer = _without_quotes(turn.answer, numbers)
    elif _is_a_list(turn):
        for title in titles.values():
            turn.answer = _without_title(turn.answer, title)


def _without_quotes(answer: str, numbers: set[int]) -> str:
    def erased(quote: re.Match[str]) -> str:
        is_deleted = int(quote["number"]) in numbers
        return f"{quote['start']}{_DELETED_QUOTE} [{quote['number']}]" if is_deleted else quote[0]

    lead_in = lead_ins.ANY.search(answer)
    start = lead_in.end() if lead_in else len(answer)
    return answer[:start] + _QUOTE.sub(erased, answer[start:])


def _is_a_list(turn: Turn) -> bool:
    is_from_vault = turn.metadata.get("knowledge_source") == KnowledgeSource.VAULT
    return is_from_vault and not turn.metadata["vault_awareness"]["documents_searched"]


def _without_title(listing: str, title: str) -> str:
    """With its date and tags. A list in which its line cannot be told goes whole."""
    line = re.compile(rf"^- “{re.escape(title)}” .*$", re.MULTILINE)
    erased, count = line.subn(f"- {DELETED_TITLE}", listing)
    return erased if count == 1 else _DELETED_LIST

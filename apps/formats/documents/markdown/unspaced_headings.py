"""GitHub once took "#Title" for a heading, and files from then still have it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

_LONGEST = 100
_HEADING = re.compile(r"(#{1,6})([^\W\d_][^#]*?)[ #]*")
# A sentence, a colour, or the number of a ticket.
_NO_TITLE = re.compile(r".*[.!,;]$|[\dA-F]{6}\b|[A-Z]+-?\d+\b")


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.after("heading", "unspaced_heading", _read)


def _read(state: StateBlock, line: int, end: int, is_probe: bool) -> bool:
    text = state.src[state.bMarks[line] : state.eMarks[line]]
    found = _HEADING.fullmatch(text) if not state.level and len(text) <= _LONGEST else None
    if not found or (found[1] == "#" and not (_is_title(found[2]) and _heads(state, line, end))):
        return False
    if not is_probe:
        tag, state.line = f"h{len(found[1])}", line + 1
        state.push("heading_open", tag, 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = found[2], []
        state.push("heading_close", tag, -1)
    return True


def _is_title(text: str) -> bool:
    """Tags and channels are in lower case, or run their words together."""
    is_run_together = " " not in text and re.search("[a-z][A-Z]", text)
    return not (text[0].islower() or is_run_together or _NO_TITLE.match(text))


def _heads(state: StateBlock, line: int, end: int) -> bool:
    """Something stands under it, which is not the rest of its sentence."""
    below = next((at for at in range(line + 1, end) if not state.isEmpty(at)), None)
    return below is not None and (below > line + 1 or not state.src[state.bMarks[below]].islower())

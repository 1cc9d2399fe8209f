"""The sections of a Markdown page, each with its text as it was written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from apps.core.text import one_line
from apps.formats import markdown

# Below every heading: a `<details>` block, or a paragraph all in bold.
FOLD = 7
FOLD_TAGS = re.compile(
    r"<details\b[^>]*>\s*<summary\b[^>]*>(?P<title>(?:(?!<details).)*?)</summary>|</details>",
    re.IGNORECASE | re.DOTALL,
)
_BOLD_QUESTION = re.compile(r"(\*\*|__)[^*\n]+\?\1[ \t]*(?=\n|$)")
_PARSER = MarkdownIt("commonmark").enable("table")


@dataclass
class Section:
    title: str
    level: int
    # Offsets in the page: of the title, and of all that stands under it.
    at: int
    start: int
    end: int
    children: list["Section"] = field(default_factory=list)

    def descendants(self) -> Iterator["Section"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def sections(page: str, *, bold_titles: bool = False) -> list[Section]:
    """The outermost sections, which hold the others."""
    root = Section("", 0, 0, 0, len(page))
    found = sorted([*_headings(page, bold_titles), *_folds(page)], key=lambda it: it.at)
    # Each with whether its end is known: a fold's is, and a heading runs on to the next.
    stack = [(root, True)]
    for section, is_closed in ((it, it.end >= 0) for it in found):
        while _ends_before(*stack[-1], section):
            ended, _ = stack.pop()
            ended.end = min(ended.end, section.at)
        parent = stack[-1][0]
        parent.children.append(section)
        section.end = section.end if is_closed else parent.end
        stack.append((section, is_closed))
    return root.children


def _ends_before(current: Section, is_closed: bool, following: Section) -> bool:
    return current.end <= following.at or (not is_closed and current.level >= following.level)


def _headings(page: str, bold_titles: bool) -> Iterator[Section]:
    offsets = [0, *(found.end() for found in re.finditer("\n", page)), len(page)]
    for token, inline in pairwise(_PARSER.parse(page)):
        if token.level or not token.map:
            continue
        at = offsets[token.map[0]]
        if token.type == "heading_open":
            yield Section(_words([inline]), int(token.tag[1]), at, offsets[token.map[1]], -1)
        elif bold_titles and (bold := _BOLD_QUESTION.match(page, at)):
            yield Section(_words(_PARSER.parseInline(bold[0])), FOLD, at, bold.end(), -1)


def _folds(page: str) -> Iterator[Section]:
    unclosed: list[Section] = []
    for tag in FOLD_TAGS.finditer(markdown.without_code(page)):
        if tag["title"] is not None:
            title = _words(_PARSER.parseInline(page[slice(*tag.span("title"))]))
            unclosed.append(Section(title, FOLD, tag.start(), tag.end(), -1))
        elif unclosed:
            unclosed[-1].end = tag.start()
            yield unclosed.pop()
    yield from unclosed


def _words(inlines: Sequence[Token]) -> str:
    """Without emphasis, links and anchors. A tag that the title asks about stays."""
    tokens = [token for inline in inlines for token in inline.children or ()]
    closed = {_tag_name(it) for it in tokens if it.type == "html_inline" and "</" in it.content}
    parts = [
        " " if token.type.endswith("break") else token.content
        for token in tokens
        if token.type != "image"
        and not (
            token.type == "html_inline" and (_tag_name(token) in closed or "=" in token.content)
        )
    ]
    return one_line("".join(parts))


def _tag_name(token: Token) -> str:
    return re.split(r"[\s>]", token.content.lstrip("</"))[0].lower()

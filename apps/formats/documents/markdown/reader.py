"""Markdown is rendered and read as HTML, since it may hold any of that too."""

import html
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from apps.core.text import one_line
from apps.formats import markdown
from apps.formats.documents import plain, web
from apps.formats.documents.markdown import unspaced_headings
from apps.formats.documents.types import Block, Extracted, Kind, Limits, Unreadable
from apps.formats.documents.writing import titles

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"([\w.-]+)[ \t]*[:=](?:[ \t]+(.*))?")
_HEADING_ID = re.compile(r"\{:? ?[#.][\w .#-]+\}$")
# Lines this long were broken to fit an editor. Shorter ones are meant, as in an address.
_WRAPPED = re.compile(r"^.{60,}\n|\n[a-z]", re.MULTILINE)
# Tags that are markup though nothing closes them in their paragraph.
_UNPAIRED = re.compile(
    r"<[!?]|<(?:a|div|font|input|p|span)\s[^>]*=|<(?:li|wbr/?)>$|</(?:details|div|p|t[dhr]|table)>"
)
_RAW_TEXT = re.compile(r"<(script|style|textarea|title|iframe|pre)\b", re.IGNORECASE)
_PARSER = (
    MarkdownIt("js-default", {"html": True})
    .use(footnote_plugin, inline=False, move_to_end=False)
    .use(admon_plugin)
    .use(unspaced_headings.plugin)
)


def read_markdown(content: bytes, limits: Limits) -> Extracted:
    text, warnings = plain.decoded(content)
    page = blocks_of(text)
    return replace(page, warnings=[*warnings, *page.warnings])


def blocks_of(text: str) -> Extracted:
    title, body = _without_front_matter(text.replace("\r\n", "\n"))
    environment: dict[str, Any] = {}
    parsed = _PARSER.parse(body, environment)
    # The parser silently drops whatever lies deeper, and may drop all that follows.
    if any(token.level >= _PARSER.options["maxNesting"] - 1 for token in parsed):
        raise Unreadable("The lists or quotes in the file are nested too deeply.")
    tokens = list(_prepared(parsed))
    page = web.blocks_of(_PARSER.renderer.render(tokens, _PARSER.options, environment))
    return replace(page, title=title or page.title or _top_heading(page.blocks))


def _top_heading(blocks: list[Block]) -> str:
    """A README often gives its sections the same rank as its name."""
    is_top = blocks and blocks[0].kind == Kind.HEADING and blocks[0].level == 1
    return titles.stated(blocks[0].text) if is_top else ""


def _without_front_matter(text: str) -> tuple[str, str]:
    """The title and the rest. Between two rules there may just as well be prose."""
    found = _FRONT_MATTER.match(text)
    fields = _fields(found[2] or "", is_toml=found[1] == "+++") if found else None
    if found is None or fields is None:
        return "", text
    title = next((value for key, value in fields.items() if key.lower() == "title"), "")
    return one_line(title) if isinstance(title, str) else "", text[found.end() :]


def _fields(source: str, *, is_toml: bool) -> dict[str, Any] | None:
    try:
        # The base loader makes only strings, lists and mappings.
        found = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        # People write `title: Leave: a guide`, which is not YAML.
        lines = [it for it in source.splitlines() if it.strip() and it[0] not in " \t#-"]
        matches = [field for line in lines if (field := _FIELD.fullmatch(line))]
        pairs = {field[1]: (field[2] or "").strip("\"' ") for field in matches}
        found = pairs if len(matches) == len(lines) else None
    if not isinstance(found, dict) or not found:
        return None
    is_keyed = any(key.lower() == "title" or re.fullmatch(r"[a-z_]\S*", key) for key in found)
    is_tight = not source.startswith("\n") and all(" " not in key for key in found)
    return found if is_keyed or (is_tight and len(found) > 1) else None


def _prepared(tokens: list[Token]) -> Iterator[Token]:
    _keep_written_numbers(tokens)
    referred = {
        child.meta["label"]
        for token in tokens
        for child in token.children or ()
        if child.type == "footnote_ref"
    }
    for previous, token in pairwise([_markup(""), *tokens]):
        match token.type:
            case "inline":
                if previous.type == "heading_open" and token.children:
                    last = token.children[-1]
                    last.content = _HEADING_ID.sub("", last.content)
                token.children = list(_inline(token))
            case "html_block":
                token = _markup(_html_block(token.content))
            case "footnote_reference_open":
                label = html.escape(token.meta["label"])
                shown = "" if token.meta["label"] in referred else f"Footnote {label}:"
                token = _markup(f'<aside id="^{label}">{shown}')
            case "footnote_reference_close":
                token = _markup("</aside>")
        yield token


def _keep_written_numbers(tokens: list[Token]) -> None:
    """Clauses 3, 4 and 7 are cited by those numbers. A list of "1." is left to be counted."""
    last: dict[int, int] = {}
    for token in tokens:
        if token.type == "ordered_list_open":
            last[token.level + 1] = -1
        elif token.type == "list_item_open" and token.info.isdecimal():
            last[token.level] = max(int(token.info), last[token.level] + 1)
            token.attrSet("value", last[token.level])


def _html_block(source: str) -> str:
    raw = _RAW_TEXT.match(source.lstrip())
    is_unclosed = raw and f"</{raw[1].lower()}" not in source.lower()
    if is_unclosed and not re.match(r"\s*<iframe\s", source):
        return "".join(f"<p>{html.escape(part)}</p>" for part in source.split("\n\n"))
    if source.lstrip().startswith("<!--") and "-->" not in source:
        return _html_block(source.replace("<!--", "&lt;!--"))
    return markdown.without_false_tags(source)


def _inline(inline: Token) -> Iterator[Token]:
    tokens = inline.children or []
    is_wrapped = bool(_WRAPPED.search(inline.content))
    _keep_mentioned_tags(tokens)
    _keep_products(tokens)
    for token in tokens:
        if token.type == "footnote_ref":
            label, number = html.escape(token.meta["label"]), token.meta["id"] + 1
            yield _markup(f'<a role="doc-noteref" href="#^{label}">{number}</a>')
        else:
            yield _markup("<br>") if token.type == "softbreak" and not is_wrapped else token


def _keep_mentioned_tags(tokens: list[Token]) -> None:
    """As in "use <br> here", "Dear <name>" and "List<Object>"."""
    if not any(token.type == "html_inline" for token in tokens):
        return
    parts = [_outline_of(token) for token in tokens]
    is_markup = bytearray(sum(map(len, parts)) + 1)
    for start, end, _ in markdown.elements("".join(parts)):
        is_markup[start:end] = b"\1" * (end - start)
    for token, start in zip(tokens, accumulate(map(len, parts), initial=0), strict=False):
        if token.type != "html_inline" or _UNPAIRED.match(token.content):
            continue
        if is_markup[start] and not _RAW_TEXT.match(token.content):
            token.content = markdown.without_false_tags(token.content)
        elif not is_markup[start] or not token.content.lower().startswith(("<iframe", "<pre")):
            token.type = "text"


def _outline_of(token: Token) -> str:
    """Enough of the sentence to tell whether a tag stands in it like a word."""
    if token.type in ("html_inline", "text"):
        return token.content.replace("<", "(") if token.type == "text" else token.content
    return "\n" if token.type.endswith("break") else "X"


def _keep_products(tokens: list[Token]) -> None:
    """The stars of 2*3*4 are no emphasis."""
    opened = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            opened.append(index)
        elif token.type in ("em_close", "strong_close"):
            ends = (opened.pop(), index)
            if any(_is_between_digits(tokens, at) for at in ends):
                for at in ends:
                    tokens[at] = Token("text", "", 0, content=token.markup)


def _is_between_digits(tokens: list[Token], at: int) -> bool:
    is_inner = 0 < at < len(tokens) - 1
    return (
        is_inner and tokens[at - 1].content[-1:].isdigit() and tokens[at + 1].content[:1].isdigit()
    )


def _markup(source: str) -> Token:
    return Token("html_inline", "", 0, content=source)

"""Markdown from HTML and from links. Text that only mentions a tag is left as it was written."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdownify import ATX, MarkdownConverter

from apps.core.errors import Invalid

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "center", "details", "div", "dl"),
    *("figure", "h1", "h2", "h3", "h4", "h5", "h6", "html", "main", "ol", "p", "pre", "section"),
    *("table", "ul", "li"),
}
_INLINES = {
    *("a", "abbr", "b", "cite", "code", "del", "em", "font", "i", "iframe", "ins", "kbd", "mark"),
    *("q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u"),
}
_EMPTY = {"br", "hr", "img"}
_ATTRIBUTES = r"""(?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?)*"""
_TAG = re.compile(rf"<(/?)([a-z][a-z0-9]*){_ATTRIBUTES}\s*/?>", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"(?:\s|<!--.*?-->|<[!?][^>]*>|<meta\b[^>]*>|<style\b.*?</style>)*+", re.I | re.S
)
_CODE_SPAN = re.compile(r"\\.|(?<!`)(`+)(?!`)(?:[^\n]|\n(?!\n))+?(?<!`)\1(?!`)")
_MID_SENTENCE = re.compile(r"\s+[a-z(]|[,.;:?)\"'”’]|\s*$")
_OPENING = re.compile(r"<(?P<name>[a-z][^\s<>/]*)(?P<rest>[^<>]*[>=])?", re.IGNORECASE)
_FALSE_HEADING = re.compile(r"^( *)(?=#{1,6} |[-=]{3,} *$)", re.MULTILINE)
_ENTITY = re.compile(r"&#?\w+;")
_EMPHASIS_MARK = re.compile(r"(?<!\s)\*|\*(?!\s)|(?<![^\W_])_|_(?![^\W_])")
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_PARSER = MarkdownIt("commonmark")


class _Converter(MarkdownConverter):
    """Escapes only what Markdown would misread, since answers are also read as plain text."""

    def escape(self, text: str, parent_tags: set[str]) -> str:
        escaped = _EMPHASIS_MARK.sub(r"\\\g<0>", text)
        return _FALSE_HEADING.sub(r"\1\\", escaped)

    def convert_sup(self, el: Any, text: str, parent_tags: set[str]) -> str:
        is_raisable = all(ord(character) in _RAISED for character in text)
        return text.translate(_RAISED) if is_raisable else f"^({text})"

    def convert_strike(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"~~{text.strip()}~~" if text.strip() else text

    def convert_iframe(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return link(el.get("title", ""), el["src"]) if el.get("src") else ""

    def convert_summary(self, el: Any, text: str, parent_tags: set[str]) -> str:
        title = text.strip().strip("*")
        return f"\n\n**{title}**\n\n" if title else ""

    convert_dt = convert_summary

    def convert_dd(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n"

    convert_address = convert_aside = convert_center = convert_details = convert_figure = convert_dd


def from_html(markup: str) -> str:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(f"<body>{without_false_tags(markup)}", "lxml")
    for element in soup.find_all(["head", "title", "template", "svg"]):
        element.extract()
    for anchor in soup.select("a[href]"):
        anchor["href"] = _destination(str(anchor["href"]))
    converter = _Converter(heading_style=ATX, bullets="-", table_infer_header=True)
    try:
        return converter.convert_soup(soup).strip()
    except RecursionError as error:
        raise Invalid("The HTML is nested too deeply.") from error


def holds_html(text: str) -> bool:
    return "<" in text and (_is_html(text) or any(elements(without_code(text))))


def without_html(text: str) -> str:
    """HTML becomes Markdown. In Markdown or plain text, only the elements in it do."""
    if not holds_html(text):
        return text
    if _is_html(text):
        return from_html(text)
    result, position = "", 0
    for start, end, name in elements(without_code(text)):
        before = _between(text[position:start], result)
        result, position = _joined(result + before, name, text[start:end]), end
    return (result + _between(text[position:], result)).strip()


def without_code(text: str) -> str:
    """The text with its code and escapes blotted out, and everything else in its place."""
    lines = text.split("\n")
    for token in _PARSER.parse(text.replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            lines[start:end] = ["x" * len(line) for line in lines[start:end]]
    return _CODE_SPAN.sub(lambda found: re.sub(".", "x", found[0]), "\n".join(lines))


def link(label: str, address: str) -> str:
    """A label that Markdown could not hold inside a link is followed by the address."""
    target = _destination(address)
    if f"]({target})" in label:
        return label
    if "\n" in label or "](" in label:
        return f"{label}\n\n<{target}>"
    escaped = re.sub(r"[\[\]\\]", r"\\\g<0>", label or address)
    return f"[{escaped}]({target})"


def without_false_tags(markup: str) -> str:
    """A parser would drop <your name> and <help@example.com>, as tags that it does not know."""
    from lxml.html.defs import tags

    closed = re.findall(r"</([^\s<>]+)", markup.lower())
    known = {*tags, *closed, "embed", "source", "track", "wbr"}

    def escaped(found: re.Match[str]) -> str:
        is_tag = found["rest"] and (found["name"].lower() in known or "=" in found["rest"])
        return found[0] if is_tag else f"&lt;{found[0][1:]}"

    return _OPENING.sub(escaped, markup)


def _destination(address: str) -> str:
    return re.sub(r"[\s()<>]", lambda found: quote(found[0]), address.strip())


def _is_html(text: str) -> bool:
    """It opens with a block, and ends with a tag or has no paragraphs of Markdown."""
    preamble = _PREAMBLE.match(text)
    first = _TAG.match(text, preamble.end() if preamble else 0)
    if not first or first[1] or (name := first[2].lower()) not in _BLOCKS:
        return False
    if not re.search(rf"</{name}\s*>", text, re.IGNORECASE):
        return name in ("p", "li", "ul", "ol") and not _MID_SENTENCE.match(text, first.end())
    spans = list(elements(text[first.start() :]))
    is_whole = text.rstrip().endswith(">") or "\n\n" not in text
    return is_whole and bool(spans) and spans[0][0] == 0


def elements(text: str) -> Iterator[tuple[int, int, str]]:
    """Where the outermost elements are that mark text up, as opposed to being talked about."""
    tags, position = list(_TAG.finditer(text)), 0
    closers = _closers(tags)
    for tag in tags:
        name, closer = tag[2].lower(), closers.get(tag.start())
        if tag.start() < position:
            continue
        if name in _EMPTY and not _is_mention(text, tag):
            position = tag.end()
        elif closer and not _is_mentioned_pair(text, tag, closer):
            position = closer.end()
        else:
            continue
        yield tag.start(), position, name


def _closers(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """By where an opening tag starts, the tag that closes it."""
    closers = {}
    unclosed: dict[str, list[int]] = {name: [] for name in _BLOCKS | _INLINES}
    for tag in tags:
        if (starts := unclosed.get(tag[2].lower())) is None:
            continue
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            closers[starts.pop()] = tag
    return closers


def _is_mention(text: str, tag: re.Match[str]) -> bool:
    """As in "the <br> tag", it stands in a sentence like a word."""
    if tag[2].lower() == "img":
        return "src" not in tag[0].lower()
    before = text[max(0, tag.start() - 2) : tag.start()]
    stands_apart = not before or re.fullmatch(r"[\w,:] |.?[(\"'“‘]", before, re.DOTALL)
    return bool(stands_apart and _MID_SENTENCE.match(text, tag.end()))


def _is_mentioned_pair(text: str, opener: re.Match[str], closer: re.Match[str]) -> bool:
    """As in "between <b> and </b>", or "<p>...</p>"."""
    inner = text[opener.end() : closer.start()]
    if not inner.strip(" .…"):
        return "=" not in opener[0] and "&nbsp;" not in inner
    is_spaced = inner.startswith((" ", ",")) and inner.endswith(" ")
    return is_spaced and "=" not in opener[0] and _is_mention(text, opener)


def _between(text: str, result: str) -> str:
    plain = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return plain.lstrip() if result.endswith("\n") else plain


def _joined(result: str, name: str, markup: str) -> str:
    # An empty element amid a sentence is a snippet to copy, as in "add <div id=x></div> to".
    if result.endswith(" ") and name not in _EMPTY and not from_html(markup):
        return result + markup
    if name == "br":
        is_second = result.endswith("\n")
        return result.rstrip() + ("\n\n" if is_second else "  \n")
    if name in _BLOCKS or name == "hr":
        return f"{result.rstrip()}\n\n{from_html(markup)}\n\n"
    # The letters keep the spaces at the element's edges.
    return result + from_html(f"x{markup}x")[1:-1]

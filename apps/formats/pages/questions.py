"""Which of a page's headings are questions, which name their category, and which are neither."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from apps.formats import markdown
from apps.formats.pages import outline, web
from apps.formats.pages.outline import Section

_LEAST_ASKING = 0.2
_WEB_PAGE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype html|html|head|body)\b", re.I | re.S
)
_WEB_TITLE = re.compile(r"<(h[1-6]|dt|summary)\b", re.IGNORECASE)
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=]).*?\n\1[ \t]*$", re.S | re.M
)
# Text copied from a web page may have a no-break space there, which Markdown takes for no heading.
_PASTED_HEADING = re.compile("^(#{1,6})[\xa0\u202f\u3000]", re.MULTILINE)
_UNSEEN = re.compile(r"<!--.*?-->|<a\s+(?:name|id)=[^>]*>\s*</a>", re.DOTALL)
_DEFINITION_LIST = re.compile(r"^<dl\b.*?</dl>", re.DOTALL | re.MULTILINE)
_LABEL = re.compile(r"(?:Q(?:uestion)? ?\d*[:.)]|\d+(?:\.\d+)*[.)])\s+")
_ANSWER_LABEL = re.compile(r"\A(\*\*|__|)A(?:nswer)?(?::\1|\1:)\s+")
_KEY = re.compile(r"\s*\{:? *#([^\s{}]+) *\}$")
_MARKED = re.compile(r"[?？؟](?!\w)|^Q\d*:")
_WORDED = re.compile(r"(how|what|why|when|where|who|which|can|do|does|is|are|i|my)\s", re.I)
_PAGE_NAME = re.compile(r"\bFAQs?\b|frequently asked", re.IGNORECASE)
_RULE = re.compile(r"^ {0,3}([-*_])( *\1){2,} *$", re.MULTILINE)
_TO_TOP = re.compile(r"\W*\[[^\]]*\b(top|contents)\b[^\]]*\]\(#[^)]*\)\W*", re.IGNORECASE)
_CONTENTS_LINE = re.compile(r"^[\W\d]*\[.*\]\(#[^)]*\)\W*$", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    place: str
    # The question and the answer, and the category and the key if the page gives them.
    texts: dict[str, str]


@dataclass(frozen=True)
class Page:
    items: list[Item] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_web_page(text: str) -> bool:
    if _WEB_PAGE.match(text):
        return True
    has_markdown = re.search(r"^(#{1,6} |```)", text, re.MULTILINE)
    is_markup = re.match(r"[^,;\t|<]*<", text) and _WEB_TITLE.search(text)
    # Markdown may be all `<details>`, around answers that are not HTML.
    return bool(
        is_markup and not has_markdown and not re.search(r"</summary>\s*\n\n\s*[^<\s]", text)
    )


def read_page(text: str) -> Page:
    """It has no items if hardly any heading asks something."""
    is_web = is_web_page(text)
    source, definitions = (web.as_markdown(text), {}) if is_web else _content(text)
    has_lines = not is_web and source.count("\n") == text.count("\n")
    roots = outline.sections(source)
    attempts: list[tuple[list[Section], Callable[[Section], object]]] = [
        (roots, _is_marked),
        (outline.sections(source, bold_titles=True), _is_marked),
        (roots, lambda it: _WORDED.match(_question(it))),
    ]
    for sections, asks in attempts:
        if (page := _Reader(source, definitions, asks, is_web, has_lines).read(sections)).items:
            return page
    return Page()


@dataclass
class _Reader:
    source: str
    # The targets of `[text][label]` links, which may be anywhere on the page.
    definitions: dict[str, str]
    asks: Callable[[Section], object]
    is_web: bool
    # Whether the source's lines are numbered as the file's are.
    has_lines: bool
    question_levels: set[int] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)

    def read(self, roots: Sequence[Section]) -> Page:
        self.question_levels = {it.level for it in self._asking(roots)}
        if not self.question_levels:
            return Page()
        found = list(self._entries(roots, ""))
        # A manual with the odd question among its headings is no FAQ.
        if sum(bool(self.asks(section)) for section, _ in found) < len(found) * _LEAST_ASKING:
            return Page()
        answers = [self._text(section.start, section.end) for section, _ in found]
        self._cut_footer(answers)
        items = [self._item(*entry, answer) for entry, answer in zip(found, answers, strict=True)]
        names = ", ".join(self.left_out)
        return Page(items, [f"Left out, as no answer to a question: {names}."] if names else [])

    def _asking(self, siblings: Sequence[Section]) -> Iterator[Section]:
        for section in siblings:
            if self._is_group(section, siblings):
                yield from self._asking(section.children)
            elif self.asks(section):
                yield section

    def _is_group(self, section: Section, siblings: Sequence[Section]) -> bool:
        """Whether the questions under it are entries, and not parts of its own answer."""
        inner = sum(bool(self.asks(it)) for it in section.descendants())
        if not inner or not self._introduction(section):
            return bool(inner)
        others = [it for it in siblings if it is not section]
        questions = sum(bool(self.asks(it)) for it in others)
        groups = sum(not self.asks(it) and any(map(self.asks, it.descendants())) for it in others)
        if not self.asks(section):
            return inner > 1 or groups >= questions
        return groups > questions or (not questions and (inner > 1 or section.level == 1))

    def _entries(self, siblings: Sequence[Section], category: str) -> Iterator[tuple[Section, str]]:
        for section in siblings:
            is_level = section.level in self.question_levels
            holds_level = any(it.level in self.question_levels for it in section.descendants())
            has_text = bool(self._introduction(section))
            is_entry = self.asks(section) or (is_level and (has_text or not holds_level))
            if self._is_group(section, siblings) or (holds_level and not is_entry):
                if has_text:
                    self.left_out.append(f"the text under “{section.title}”")
                name = category if _is_page_title(section, siblings) else _question(section)
                yield from self._entries(section.children, name)
            elif self.asks(section) or self._has_content(section):
                if is_entry and section.title:
                    yield section, category
                else:
                    self.left_out.append(f"“{section.title}”")

    def _has_content(self, section: Section) -> bool:
        """A table of contents has none."""
        return bool(_CONTENTS_LINE.sub("", self._text(section.start, section.end)).strip())

    def _introduction(self, section: Section) -> str:
        end = section.children[0].at if section.children else section.end
        return _CONTENTS_LINE.sub("", self._text(section.start, end)).strip()

    def _text(self, start: int, end: int) -> str:
        return _trimmed(textwrap.dedent(_unfolded(self.source[start:end])))

    def _cut_footer(self, answers: list[str]) -> None:
        """A rule in the last answer, and in no other, starts the page's footer."""
        rules = [list(_RULE.finditer(markdown.without_code(answer))) for answer in answers]
        if len(answers) > 1 and rules[-1] and not any(rules[:-1]):
            start = rules[-1][-1].start()
            if answers[-1][:start].endswith("\n\n"):
                answers[-1] = _trimmed(answers[-1][:start])
                self.left_out.append("the text after the last rule")

    def _item(self, section: Section, category: str, answer: str) -> Item:
        line = self.source.count("\n", 0, section.at) + 1
        place = f"Line {line}" if self.has_lines else f"Heading “{section.title[:60]}”"
        answer = _ANSWER_LABEL.sub("", answer) if section.title.startswith("Q") else answer
        answer = answer if self.is_web else markdown.without_html(answer)
        used = [it for label, it in self.definitions.items() if f"[{label}]" in answer.upper()]
        key = _KEY.search(section.title)
        texts = {"question": _question(section), "answer": "\n\n".join([answer, *used])}
        extras = {"category": category, "key": key[1] if key else ""}
        return Item(place, texts | {name: text for name, text in extras.items() if text})


def _content(text: str) -> tuple[str, dict[str, str]]:
    """Without front matter, comments and link definitions."""
    text = _PASTED_HEADING.sub(r"\1 ", text)
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = _replaced(text, _UNSEEN, lambda unseen: "\n" * unseen.count("\n"))
    text = _replaced(text, _DEFINITION_LIST, web.as_markdown)
    environment: dict[str, dict[str, dict[str, list[int]]]] = {}
    MarkdownIt("commonmark").parse(text, environment)
    lines, definitions = text.split("\n"), {}
    for label, reference in environment.get("references", {}).items():
        start, end = reference["map"]
        definitions[label] = "\n".join(lines[start:end])
        lines[start:end] = [""] * (end - start)
    return "\n".join(lines), definitions


def _replaced(text: str, pattern: re.Pattern[str], change: Callable[[str], str]) -> str:
    """Outside code."""
    for found in reversed(list(pattern.finditer(markdown.without_code(text)))):
        start, end = found.span()
        text = text[:start] + change(text[start:end]) + text[end:]
    return text


def _is_marked(section: Section) -> bool:
    return bool(_MARKED.search(section.title))


def _is_page_title(section: Section, siblings: Sequence[Section]) -> bool:
    is_only_h1 = [it for it in siblings if it.level == 1] == [section]
    return is_only_h1 or (bool(_PAGE_NAME.search(section.title)) and len(siblings) == 1)


def _question(section: Section) -> str:
    title = _KEY.sub("", section.title)
    return title[label.end() :] if (label := _LABEL.match(title)) else title


def _unfolded(text: str) -> str:
    """A `<details>` inside an answer becomes a bold line and what it hid."""
    for tag in reversed(list(outline.FOLD_TAGS.finditer(markdown.without_code(text)))):
        title = markdown.from_html(text[tag.start() : tag.end()]) if tag["title"] else ""
        parts = [text[: tag.start()].rstrip(), title, text[tag.end() :].lstrip("\n")]
        text = "\n\n".join(filter(None, parts))
    return text


def _trimmed(text: str) -> str:
    """Without the rules and "back to top" links that stand between entries."""
    blocks = re.split(r"(?<=\n)(?=[ \t]*\n)", text.strip())
    while blocks and _is_divider(blocks[-1].strip()):
        blocks.pop()
    return "".join(blocks).strip()


def _is_divider(block: str) -> bool:
    return not block or bool(_RULE.fullmatch(block) or _TO_TOP.fullmatch(block))

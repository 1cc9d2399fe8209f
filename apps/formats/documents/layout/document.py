"""From the pages' text to blocks: margins, tables, reading order, paragraphs, then their kinds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

from apps.core.text import one_line
from apps.formats.documents.layout import headings, marks
from apps.formats.documents.layout.aligned import aligned_tables
from apps.formats.documents.layout.direction import is_right_to_left
from apps.formats.documents.layout.geometry import Box, Page, Span, usual_size
from apps.formats.documents.layout.headings import Rank
from apps.formats.documents.layout.hyphens import mend_hyphens
from apps.formats.documents.layout.margins import without_running_text
from apps.formats.documents.layout.order import columns_of
from apps.formats.documents.layout.paragraphs import BULLETS, MARKER, Paragraph, paragraphs_in
from apps.formats.documents.layout.ruled import ruled_tables
from apps.formats.documents.layout.table import Table
from apps.formats.documents.types import Block, Extracted, Kind
from apps.formats.documents.writing import titles
from apps.formats.documents.writing.scripts import note_label, note_reference

# With less prose than this, the tables show what ordinary text looks like.
_FEWEST_PROSE_CHARACTERS = 200

Part = Paragraph | Table
Ranked = tuple[Block, Rank | None]


def read_pages(pages: Sequence[Page], stated_title: str = "") -> Extracted:
    pages = without_running_text([_from_the_left(page) for page in pages])
    endnotes = marks.endnotes_in(span for page in pages for span in page.spans)
    pages = [replace(it, spans=marks.with_marks_read(it.spans, endnotes)) for it in pages]
    parts: list[list[Part]] = []
    for page in pages:
        before = [it for it in parts[-1] if not _is_footnote(it)] if parts else []
        tables = [it for it in before[-3:] if isinstance(it, Table)]
        parts.append(list(_parts(page, tables[-1] if tables else None)))
    body = _ordinary_text(pages, parts)
    ranked = [it for pair in zip(pages, parts, strict=True) for it in _blocks(*pair, body)]
    texts = mend_hyphens([block.text for block, _ in ranked])
    ranked = [
        (replace(it, text=text), rank) for (it, rank), text in zip(ranked, texts, strict=True)
    ]
    title = titles.stated(headings.title_of(ranked, body.size, stated_title))
    return Extracted(list(headings.with_levels(ranked)), title=title)


def _from_the_left(page: Page) -> Page:
    """In a mirror, the columns, lists and tables of a Hebrew or Arabic page are like any other."""
    if not is_right_to_left("".join(span.text for span in page.spans)):
        return page
    return replace(
        page,
        spans=[span.mirrored() for span in page.spans],
        rules=[rule.mirrored() for rule in page.rules],
        notes=[replace(it, box=it.box.mirrored()) for it in page.notes],
    )


def _parts(page: Page, previous: Table | None) -> Iterator[Part]:
    tables = {id(it): table for table in ruled_tables(page.spans, page.rules) for it in table.spans}

    def in_text(spans: Iterable[Span]) -> list[Span]:
        return [it for it in spans if id(it) not in tables or tables[id(it)].first is it]

    columns = list(columns_of(in_text(page.spans)))
    for column in columns:
        for table in aligned_tables([it for it in column if id(it) not in tables], previous):
            tables |= dict.fromkeys(map(id, table.spans), table)
    runs = groupby(in_text(chain(*columns)), key=lambda span: tables.get(id(span)))
    for at, (found, run) in enumerate(runs):
        if found:
            yield found.continuing(previous, opens_page=at == 0)
            previous = None
        else:
            yield from paragraphs_in(list(run), has_sizes=not page.is_scanned)


def _ordinary_text(pages: Sequence[Page], parts: Sequence[Sequence[Part]]) -> Span:
    """A span in the type that most of the document is set in."""
    paragraphs = (part for page in parts for part in page if isinstance(part, Paragraph))
    spans: list[Span] = [line for paragraph in paragraphs for line in paragraph.lines]
    if sum(len(span.text) for span in spans) < _FEWEST_PROSE_CHARACTERS:
        spans = [span for page in pages for span in page.spans]
    half = sum(len(span.text) for span in spans) / 2
    is_bold = sum(len(span.text) for span in spans if span.is_bold) > half
    is_monospaced = sum(len(span.text) for span in spans if span.is_monospaced) > 1.6 * half
    return Span(0, 0, 0, usual_size(spans), "", is_bold, is_monospaced)


def _blocks(page: Page, parts: Sequence[Part], body: Span) -> Iterator[Ranked]:
    footnotes = [it for it in parts if isinstance(it, Paragraph) and it.lines[0].note]
    parts = [it for it in parts if not _is_footnote(it)]
    indents: list[float] = []
    ranked = [_block(part, page, body, indents) for part in parts]
    notes: list[list[Block]] = [[] for _ in range(len(parts) + 1)]
    for footnote in footnotes:
        mark = footnote.lines[0].note
        citing = (at for at, (it, _) in enumerate(ranked) if note_reference(mark) in it.text)
        notes[next(citing, -1)].append(Block(footnote.text, Kind.NOTE, label=note_label(mark)))
    boxes = [part.box for part in parts] if page.notes else []
    for comment in page.notes:
        at = min(range(len(boxes)), key=lambda at: _distance(boxes[at], comment.box), default=-1)
        notes[at].append(Block(comment.text, Kind.NOTE, label=comment.label))
    for (block, rank), attached in zip([*ranked, _asides(page)], notes, strict=True):
        if block.text:
            yield replace(block, page=page.number), rank
        yield from ((replace(note, page=page.number), None) for note in attached)


def _is_footnote(part: Part) -> bool:
    return isinstance(part, Paragraph) and bool(part.lines[0].note)


def _asides(page: Page) -> Ranked:
    return Block("\n".join(page.asides)), None


def _block(part: Part, page: Page, body: Span, indents: list[float]) -> Ranked:
    """`indents` are those of the lists that are open, outermost first."""
    if isinstance(part, Table):
        return Block(part.text, Kind.TABLE), None
    if rank := headings.rank_of(part, page, body.size, bold_is_rare=not body.is_bold):
        indents.clear()
        return Block(one_line(part.text), Kind.HEADING), rank
    if part.is_monospaced and not body.is_monospaced and len(part.lines) > 1:
        return Block(part.as_code, Kind.CODE), None
    marker, first = MARKER.match(part.text), part.lines[0]
    if not marker or marker.end() == len(part.text):
        indents[:] = [indent for indent in indents if indent < first.left - first.height]
        return Block(part.text), None
    indents[:] = [*(it for it in indents if it < first.left - first.height), first.left]
    label = "-" if marker[1] in BULLETS else marker[1]
    return Block(part.text[marker.end() :], Kind.ITEM, len(indents), label), None


def _distance(one: Box, other: Box) -> float:
    across = max(0, one.left - other.centre, other.centre - one.right)
    down = max(0, one.top - other.middle, other.middle - one.bottom)
    # A comment in the margin is about the lines beside it.
    return across / 20 + down

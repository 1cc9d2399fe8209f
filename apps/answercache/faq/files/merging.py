"""Rows that repeat a question and its answer become one, with all that each of them gave."""

from collections.abc import Sequence
from dataclasses import replace

from apps.answercache.faq.content import Content, checked
from apps.answercache.faq.files.reading import Row
from apps.core.errors import Invalid
from apps.formats.records import BadRows
from apps.language.normalize import normalize


def merge_repeats(rows: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """With a warning for each row that was merged into another."""
    merged: dict[str, Row] = {}
    warnings = []
    for row in rows:
        question = normalize(row.content.question)
        if first := merged.get(question):
            warnings.append(_warning(first, row))
        merged[question] = _merged(first, row) if first else row
    return list(merged.values()), warnings


def _merged(first: Row, second: Row) -> Row:
    try:
        content = checked(_union(first.content, second.content))
    except Invalid as error:
        problem = f"{second.place}: It cannot be merged with {first.place}. {error.message}"
        raise BadRows([problem]) from error
    had_sources = first.had_sources or second.had_sources
    return replace(
        first, content=content, given=first.given | second.given, had_sources=had_sources
    )


def _union(first: Content, second: Content) -> Content:
    return replace(
        first,
        key=first.key or second.key,
        category=first.category or second.category,
        phrasings=(*first.phrasings, *second.phrasings),
        counter_examples=(*first.counter_examples, *second.counter_examples),
        is_pinned=first.is_pinned or second.is_pinned,
        review_on=min(filter(None, [first.review_on, second.review_on]), default=None),
    )


def _warning(first: Row, second: Row) -> str:
    warning = f"{second.place} repeats the question of {first.place}; they were merged."
    kept, other = first.content.category, second.content.category
    if kept and other and kept != other:
        return f"{warning} An entry has one category, so it is “{kept}” and not “{other}”."
    return warning

"""Writes the term index, inside the document's transaction and under its owner's vault lock.

A term's postings are packed into one row for each segment of the vault. A search then reads a
few rows for each term, and a write never rewrites more than one segment's worth. Each slice
of a long text is a segment by itself, which is shown, hidden and erased with its edition.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import F, Max, Sum

from apps.core import sql
from apps.language.own_documents import titles
from apps.language.terms import index_terms, terms
from apps.retrieval.models import IndexedDocument, IndexedSlice, TermIndex
from apps.retrieval.search import bm25
from apps.vault.models import Chunk, Document, Edition

_SEGMENT_CHUNKS = 512
# Far above any shared segment.
_FIRST_SLICE_SEGMENT = 2**30
_NEXT_NUMBER = "nextval(pg_get_serial_sequence('retrieval_indexeddocument', 'id'))"

_ADD_DOCUMENT = sql.Prepared(f"""
    WITH totals AS (
        INSERT INTO retrieval_termindex AS old (user_id, chunk_count, term_count, chunks_ever_added)
        VALUES (%(user)s, %(chunks)s, %(length)s, %(chunks)s)
        ON CONFLICT (user_id) DO UPDATE SET
            chunk_count = old.chunk_count + %(chunks)s,
            term_count = old.term_count + %(length)s,
            chunks_ever_added = old.chunks_ever_added + %(chunks)s
        RETURNING chunks_ever_added / %(segment_chunks)s AS segment
    )
    INSERT INTO retrieval_indexeddocument
        (id, document_id, user_id, name, segment, terms, chunk_count, term_count)
    SELECT coalesce(%(number)s::bigint, {_NEXT_NUMBER}),
        %(document)s, %(user)s, %(name)s, segment, %(terms)s, %(chunks)s, %(length)s
    FROM totals RETURNING id, segment
""")
_ADD_SLICE = f"""
    INSERT INTO retrieval_indexedslice (edition_id, term_count, document_number)
    VALUES (%(edition)s, %(length)s, coalesce(
        (SELECT document_number FROM retrieval_indexedslice WHERE edition_id = %(edition)s LIMIT 1),
        {_NEXT_NUMBER}
    ))
    RETURNING id, document_number
"""
_WRITE_SLICE_POSTINGS = sql.Prepared("""
    INSERT INTO retrieval_postinglist (user_id, term, segment, edition_id, postings)
    SELECT %s, term, %s, %s, decode(postings, 'hex')
    FROM unnest(string_to_array(%s, ' '), string_to_array(%s, ' ')) AS given (term, postings)
""")
# Splitting two strings in the server is much cheaper than adapting two lists in the client.
_WRITE_POSTINGS = sql.Prepared("""
    INSERT INTO retrieval_postinglist AS stored (user_id, term, segment, postings)
    SELECT %s, term, %s, decode(postings, 'hex')
    FROM unnest(string_to_array(%s, ' '), string_to_array(%s, ' ')) AS given (term, postings)
    ON CONFLICT (user_id, term, segment)
    DO UPDATE SET postings = stored.postings || excluded.postings
""")
_TAKE_POSTINGS = """
    DELETE FROM retrieval_postinglist
    WHERE user_id = %s AND segment = %s AND term = ANY(string_to_array(%s, ' '))
    RETURNING term, postings
"""


def passage_terms(title: str, path: str, heading: str, text: str) -> list[str]:
    """A passage is also found by where it stands."""
    named = index_terms(f"{titles.without_extension(title)}\n{heading}")
    filed = [term for term in terms(titles.without_extension(path)) if not term.isdigit()]
    return [*named, *(term for term in filed if term not in named), *index_terms(text)]


def add_to_index(*, document: Document, chunks: Sequence[Chunk]) -> None:
    held = _terms_by_chunk(document, chunks)
    distinct, length = " ".join(set().union(*held.values())), sum(map(len, held.values()))
    number, segment = _add_document(document, chunks=len(chunks), length=length, terms=distinct)
    _append(document.user_id, segment, _pack(number, held))


def add_slice(*, document: Document, edition: Edition, chunks: Sequence[Chunk], **_: Any) -> None:
    """It shares no row with anything else, and so needs no lock."""
    held = _terms_by_chunk(document, chunks)
    values = {"edition": edition.pk, "length": sum(map(len, held.values()))}
    [(slice_id, number)] = sql.rows(_ADD_SLICE, values)
    place = [document.user_id, _FIRST_SLICE_SEGMENT + slice_id, edition.pk]
    sql.execute(_WRITE_SLICE_POSTINGS, [*place, *_as_strings(_pack(number, held))])


def add_edition(*, document: Document, edition: Edition) -> None:
    """Its slices have written its postings already."""
    slices = IndexedSlice.objects.filter(edition=edition)
    totals = slices.aggregate(number=Max("document_number"), length=Sum("term_count", default=0))
    _add_document(document, chunks=edition.chunk_count, **totals)


def remove_from_index(*, document: Document) -> None:
    indexed = IndexedDocument.objects.filter(document=document).first()
    if indexed is None:
        return
    _remove_postings(indexed)
    TermIndex.objects.filter(user_id=indexed.user_id).update(
        chunk_count=F("chunk_count") - indexed.chunk_count,
        term_count=F("term_count") - indexed.term_count,
    )
    indexed.delete()


def replace_postings(*, indexed: IndexedDocument, held: Mapping[int, list[str]]) -> None:
    """`held` has each chunk's terms. For a migration, which saves the rows' new figures itself."""
    _remove_postings(indexed)
    _append(indexed.user_id, indexed.segment, _pack(indexed.pk, held))


def _terms_by_chunk(document: Document, chunks: Sequence[Chunk]) -> dict[int, list[str]]:
    names = (document.title, document.path or document.file_name)
    return {chunk.pk: passage_terms(*names, chunk.heading, chunk.text) for chunk in chunks}


def _add_document(
    document: Document, *, chunks: int, length: int, terms: str = "", number: int | None = None
) -> tuple[int, int]:
    """Gives its number and segment."""
    values = {
        "user": document.user_id,
        "document": document.pk,
        "name": titles.search_name(document.title),
        "segment_chunks": _SEGMENT_CHUNKS,
    }
    figures = {"chunks": chunks, "length": length, "terms": terms, "number": number}
    [(taken, segment)] = sql.rows(_ADD_DOCUMENT, values | figures)
    return taken, segment


def _remove_postings(indexed: IndexedDocument) -> None:
    taken = sql.rows(_TAKE_POSTINGS, [indexed.user_id, indexed.segment, indexed.terms])
    lists = ((term, bm25.unpack(packed)) for term, packed in taken)
    others = {term: found[found["document"] != indexed.pk].tobytes() for term, found in lists}
    _append(indexed.user_id, indexed.segment, {term: kept for term, kept in others.items() if kept})


def _pack(document_number: int, chunks: Mapping[int, list[str]]) -> Mapping[str, bytearray]:
    packed: dict[str, bytearray] = defaultdict(bytearray)
    for chunk_id, held in chunks.items():
        for term, posting in bm25.pack(chunk_id, document_number, held):
            packed[term] += posting
    return packed


def _append(user_id: int, segment: int, packed: Mapping[str, bytes | bytearray]) -> None:
    sql.execute(_WRITE_POSTINGS, [user_id, segment, *_as_strings(packed)])


def _as_strings(packed: Mapping[str, bytes | bytearray]) -> tuple[str, str]:
    return " ".join(packed), " ".join(part.hex() for part in packed.values())

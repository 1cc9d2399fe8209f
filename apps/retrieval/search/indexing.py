"""Writes the term index, inside the document's transaction and under its owner's vault lock.

A term's postings are packed into one row for each segment of the vault. A search then reads a
few rows for each term, and a write never rewrites more than one segment's worth.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db.models import F

from apps.core import sql
from apps.language.own_documents import titles
from apps.language.terms import index_terms, terms
from apps.retrieval.models import IndexedDocument, TermIndex
from apps.retrieval.search import bm25
from apps.vault.models import Chunk, Document

_SEGMENT_CHUNKS = 512

_ADD_DOCUMENT = sql.Prepared("""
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
        (document_id, user_id, name, segment, terms, chunk_count, term_count)
    SELECT %(document)s, %(user)s, %(name)s, segment, %(terms)s, %(chunks)s, %(length)s FROM totals
    RETURNING id, segment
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
    names = (document.title, document.path or document.file_name)
    held = {chunk.pk: passage_terms(*names, chunk.heading, chunk.text) for chunk in chunks}
    values = {
        "user": document.user_id,
        "document": document.pk,
        "name": titles.search_name(document.title),
        "terms": " ".join(set().union(*held.values())),
        "chunks": len(chunks),
        "length": sum(map(len, held.values())),
        "segment_chunks": _SEGMENT_CHUNKS,
    }
    [(number, segment)] = sql.rows(_ADD_DOCUMENT, values)
    _append(document.user_id, segment, _pack(number, held))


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
    postings = " ".join(part.hex() for part in packed.values())
    sql.execute(_WRITE_POSTINGS, [user_id, segment, " ".join(packed), postings])

"""The warning that a document repeats another.

It is stored with the other's id and gains the title when it is read, so that nothing of the other
document outlives its deletion.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from apps.vault.models import Document, Revision

_STORED = re.compile(r"This is a duplicate of document ([0-9a-f-]{36})\.")


def stored_warning(copy: Revision) -> str:
    return f"This is a duplicate of document {copy.document_id}."


def originals(documents: Iterable[Document]) -> dict[UUID, Document]:
    """By the id of each duplicate, the document that it repeats, while that is still so."""
    named = {each: pk for each in documents if (pk := _named_by(each))}
    held = Revision.objects.filter(document__in=[*named, *named.values()])
    contents, found = defaultdict(set), {}
    for revision in held.select_related("document").defer("text"):
        contents[revision.document_id].add((revision.document.user_id, revision.content_hash))
        found[revision.document_id] = revision.document
    return {each.pk: found[pk] for each, pk in named.items() if contents[each.pk] & contents[pk]}


def warnings_of(document: Document, original: Document | None) -> list[str]:
    others = [warning for warning in document.warnings if not _STORED.fullmatch(warning)]
    if original is None:
        return others
    return [f"This is a duplicate of “{original.title}” (document {original.pk}).", *others]


def _named_by(document: Document) -> UUID | None:
    stored = (found for warning in document.warnings if (found := _STORED.fullmatch(warning)))
    return next((UUID(found[1]) for found in stored), None)

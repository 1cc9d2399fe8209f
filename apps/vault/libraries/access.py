"""Who may read which library. It is asked anew at each request, so a change holds at once."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import QuerySet

from apps.accounts.models import User
from apps.core import sql
from apps.core.errors import Forbidden, NotFound
from apps.core.versions import Versions
from apps.vault.models import Chunk, Document, Library, in_use
from apps.vault.selectors import NO_SUCH_DOCUMENT

VIEW = "vault.view_library"
ADD = "vault.add_library"
CHANGE = "vault.change_library"
DELETE = "vault.delete_library"

# What an answer was made from: for each library document, one chunk of the revision that was read.
# A chunk's id is never used again, so the chunk is there for as long as that text is.
LibrarySources = Mapping[str, int]

_LIBRARIES = """
    SELECT library.id::text, library.name, library.holder_id,
        (SELECT value FROM core_version WHERE name = 'vault:' || holder_id) AS vault,
        (SELECT value FROM core_version WHERE name = 'inventory:' || holder_id) AS inventory,
        (SELECT count(*) FROM vault_document
         WHERE user_id = holder_id AND status IN ('pending', 'processing')) AS indexing
    FROM vault_library library
"""
READABLE = sql.Prepared(f"""
    {_LIBRARIES} JOIN accounts_user reader ON reader.id = %(user)s
    WHERE (library.is_for_everyone AND NOT reader.is_visitor) OR EXISTS (
        SELECT FROM vault_library_services
        WHERE library_id = library.id AND user_id IN (reader.id, reader.service_id)
    ) OR EXISTS (
        SELECT FROM vault_library_groups JOIN accounts_user_groups USING (group_id)
        WHERE library_id = library.id AND user_id = reader.id
    ) OR EXISTS (
        SELECT FROM vault_library_sites JOIN accounts_visit USING (site_id)
        JOIN accounts_site site ON site.id = site_id
        WHERE library_id = library.id AND user_id = reader.id AND site.is_active
    )
    ORDER BY holder_id
""")
_BY_ID = f"{_LIBRARIES} WHERE library.id = %s"
_IN_SERVICE = sql.Prepared(f"""
    SELECT chunk.id FROM vault_chunk chunk
    JOIN vault_document document ON document.id = chunk.document_id
    WHERE chunk.id = ANY(%s::bigint[]) AND document.user_id = ANY(%s::bigint[]) AND searchable
        AND {in_use("chunk")}
""")


@dataclass(frozen=True)
class ReadableLibrary:
    id: UUID
    name: str
    holder_id: int
    versions: Versions
    # How many of its documents are waiting to be indexed.
    indexing: int = 0


@dataclass(frozen=True)
class Readable:
    """The libraries that someone may read, as they stood when this was made."""

    libraries: tuple[ReadableLibrary, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.libraries)

    @property
    def ids(self) -> frozenset[UUID]:
        return frozenset(library.id for library in self.libraries)

    @property
    def holder_ids(self) -> tuple[int, ...]:
        return tuple(library.holder_id for library in self.libraries)

    @property
    def indexing(self) -> int:
        return sum(library.indexing for library in self.libraries)

    @cached_property
    def stamp(self) -> int:
        """It moves with any change to their documents, or to which they are. Zero for none."""
        state = repr([(it.holder_id, it.name, it.versions.vault) for it in self.libraries])
        return int.from_bytes(hashlib.sha256(state.encode()).digest()[:7]) if self else 0

    def in_service(self, chunk_ids: Iterable[int]) -> set[int]:
        """Those that may be read now."""
        wanted = list(chunk_ids)
        found = sql.rows(_IN_SERVICE, [wanted, list(self.holder_ids)]) if self and wanted else ()
        return {chunk_id for (chunk_id,) in found}

    def still_has(self, sources: LibrarySources) -> bool:
        return self.in_service(sources.values()) == set(sources.values())


def readable_by(user_id: int, versions: Versions | None = None) -> Readable:
    """With `versions`, an installation that has no library is spared the query."""
    if versions and not versions.libraries:
        return Readable()
    return readable_from(sql.rows(READABLE, {"user": user_id}))


def readable_from(found: sql.Rows) -> Readable:
    return Readable(
        tuple(
            ReadableLibrary(
                UUID(pk), name, holder, Versions(vault=vault or 0, inventory=inventory or 0), count
            )
            for pk, name, holder, vault, inventory, count in found
        )
    )


def only(library: Library) -> Readable:
    """For staff who try one out."""
    return readable_from(sql.rows(_BY_ID, [library.pk]))


def as_they_stand(document_ids: Iterable[UUID]) -> LibrarySources:
    """Without those that are not in service."""
    firsts = Chunk.objects.filter(document__in=document_ids, document__searchable=True, position=0)
    return {str(document): pk for document, pk in firsts.values_list("document_id", "pk")}


def may(user: User, permission: str) -> bool:
    return user.is_staff and user.has_perm(permission)


def get_readable_document(user: User, document_id: UUID) -> Document:
    """The user's own, or one of a library that they read or keep."""
    document = Document.objects.filter(pk=document_id).first()
    if document and (document.user_id == user.pk or _may_open(user, document.user_id)):
        return document
    raise NotFound(NO_SUCH_DOCUMENT)


def get_writable_document(user: User, document_id: UUID) -> Document:
    document = get_readable_document(user, document_id)
    if document.user_id != user.pk and not may(user, CHANGE):
        raise Forbidden("Only staff who keep this library can change its documents.")
    return document


def libraries_of(user: User) -> QuerySet[Library]:
    """Those that the user reads or keeps."""
    if may(user, VIEW):
        return Library.objects.all()
    return Library.objects.filter(pk__in=readable_by(user.pk).ids)


def _may_open(user: User, holder_id: int) -> bool:
    return libraries_of(user).filter(holder_id=holder_id).exists()

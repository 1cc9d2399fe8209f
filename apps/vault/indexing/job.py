"""Takes waiting revisions to `ready`: a short text in one step, and a long one in many."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from tempfile import TemporaryFile
from uuid import UUID

from django import db
from django.conf import settings

from apps.core import disk, sql
from apps.core.errors import AppError, Unavailable
from apps.formats.documents import pieces, sandbox
from apps.formats.documents.sandbox import extract_bounded
from apps.formats.documents.streaming import Stream
from apps.formats.documents.types import Block, Extracted, Limits
from apps.providers.types import ModelError
from apps.vault import revisions, storage, uploads
from apps.vault.indexing import embedding, heartbeat, retries, slices, slicing
from apps.vault.models import Edition, Lane, Revision
from apps.vault.revisions import Claim, ClaimLost

# When the database is back, the lapsed lease brings another attempt.
DATABASE_DOWN = (db.OperationalError, db.InterfaceError)
OUR_FAULT = "Indexing failed on our side, and the cause was logged."

# Reading a file, and preparing to publish it, cannot be sliced. Beyond these they are long steps.
_SHORT_READING_SECONDS = 5.0
_SHORT_READING_BYTES = 2 * 1024 * 1024
_SHORT_PREPARING_CHUNKS = 4000


@dataclass(frozen=True)
class Pace:
    takes_long_steps: bool = True
    # Asked after each step of a long text. On a no, the rest is left to the lanes.
    carries_on: Callable[[], bool] = lambda: True


TO_THE_END = Pace()


def index_revisions(revision_ids: Sequence[UUID | str], pace: Pace = TO_THE_END) -> list[UUID]:
    """Index one owner's revisions. Safe to repeat. Gives those to try again in a moment."""
    held = revisions.take(revision_ids)
    if not held:
        return []
    with heartbeat.renewing(held):
        if len(held) > 1 and _index_together(held, pace):
            return []
        return [claim.revision.pk for claim in held if _index_alone(claim, pace)]


def read(claim: Claim, *, patience: float = math.inf) -> Extracted | Edition:
    """A short text, or the edition in which a long one now waits."""
    with _streaming(claim.revision, patience) as found:
        opening, is_all = _opening(found.blocks)
        if is_all:
            return replace(found.facts, blocks=pieces.rejoined(opening))
        return slices.begin(claim, found.facts, chain(opening, found.blocks))


def limits() -> Limits:
    return Limits(
        unpacked_mb=settings.MAX_UNPACKED_MB,
        pages=settings.MAX_PAGES,
        seconds=settings.EXTRACTION_SECONDS,
        memory_mb=settings.EXTRACTION_MEMORY_MB,
    )


def _index_together(held: Sequence[Claim], pace: Pace) -> bool:
    try:
        texts = {}
        for claim in held:
            if not isinstance(text := read(claim, patience=_patience(pace)), Extracted):
                return False
            texts[claim] = text
        revisions.make_current(texts, embedding.chunks_of(texts))
    except DATABASE_DOWN as error:
        if sql.found_the_disk_full(error):
            return False
        raise
    except Exception:  # Each is then tried alone, where the one at fault fails with its cause.
        return False
    return True


def _index_alone(claim: Claim, pace: Pace) -> bool:
    with suppress(ClaimLost):
        try:
            with _full_disk_as_an_outage():
                while lane := _take_step(claim, pace):
                    if not pace.carries_on():
                        revisions.hand_over(claim, lane)
                        break
        except AppError as error:
            return retries.retry_or_fail(claim, error.message, most_attempts=_most_attempts(error))
        except (ClaimLost, *DATABASE_DOWN):
            raise
        except Exception:
            revisions.fail(claim, OUR_FAULT)
            raise
    return False


@contextmanager
def _full_disk_as_an_outage() -> Iterator[None]:
    """The file is not at fault, so its slices are kept and it is tried again."""
    try:
        yield
    except (OSError, db.OperationalError) as error:
        if disk.is_out_of_space(error) or sql.found_the_disk_full(error):
            raise disk.DiskFull from error
        raise


def _take_step(claim: Claim, pace: Pace) -> Lane | None:
    """Gives the lane of the next step, unless this was the last."""
    edition = slices.under_way(claim)
    if edition is None:
        return _take_first_step(claim, pace)
    if edition.slices_done < edition.slice_count:
        slices.index_next(claim, edition)
    elif pace.takes_long_steps or _next_lane(edition) == Lane.SHORT:
        chunks = slices.prepare(claim, edition)
        revisions.make_current({claim: slices.facts_of(edition)}, {claim: chunks})
        return None
    return _next_lane(edition)


def _take_first_step(claim: Claim, pace: Pace) -> Lane | None:
    if claim.revision.size > _SHORT_READING_BYTES and not pace.takes_long_steps:
        return Lane.LONG
    try:
        text = read(claim, patience=_patience(pace))
    except sandbox.TakesLonger:
        return Lane.LONG
    if isinstance(text, Edition):
        return Lane.SHORT
    revisions.make_current({claim: text}, embedding.chunks_of({claim: text}))
    return None


def _next_lane(edition: Edition) -> Lane:
    is_complete = edition.slices_done == edition.slice_count
    is_long = is_complete and edition.chunk_count > _SHORT_PREPARING_CHUNKS
    return Lane.LONG if is_long else Lane.SHORT


def _patience(pace: Pace) -> float:
    return math.inf if pace.takes_long_steps else _SHORT_READING_SECONDS


@contextmanager
def _streaming(revision: Revision, patience: float) -> Iterator[Stream]:
    sql.release_connection()
    name, extension = str(revision.file), uploads.extension_of(revision.file_name)
    content = storage.read(name) if revision.size <= sandbox.LARGEST_READ_IN_PROCESS else None
    if content is not None and sandbox.is_harmless(content, extension):
        yield Stream.of(extract_bounded(content, extension, limits()))
        return
    with TemporaryFile() as file:
        if content is None:
            storage.copy(name, to=file)
        else:
            file.write(content)
        with sandbox.stream_bounded(file, extension, limits(), patience=patience) as found:
            yield found


def _opening(blocks: Iterator[Block]) -> tuple[list[Block], bool]:
    """As many blocks as are indexed in one piece, and whether that is all of them."""
    opening, load = [], 0
    for block in blocks:
        opening.append(block)
        load += slicing.load_of(block)
        if load > slicing.WHOLE_BYTES:
            return opening, False
    return opening, True


def _most_attempts(error: AppError) -> int:
    is_embedder_down = isinstance(error, ModelError) and not error.is_permanent
    return retries.OUTAGE_ATTEMPTS if is_embedder_down or isinstance(error, Unavailable) else 1

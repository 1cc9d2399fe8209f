"""Which file on disk is which document, when files have been renamed or moved."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

from apps.vault.uploads import safe_path


@dataclass(frozen=True, eq=False)
class Sighting:
    """A file as it was imported, or as it is now."""

    path: PurePath
    content_hash: str


Moves = dict[Sighting, Sighting]
_Key = Callable[[Sighting], Hashable]


def follow(
    *,
    gone: Sequence[Sighting],
    adrift: Sequence[Sighting],
    edited: Moves,
    new: Sequence[Sighting],
    folders_in_use: Iterable[PurePath],
    held: Iterable[Sighting] = (),
) -> Moves:
    """From old to new. A file that stays as it was is not given, so a copy of it is no move.

    `gone` were under the named paths. `adrift` came from elsewhere, so their names must match too.
    `edited` pairs each document with the different file that is now at its path.
    `held` are all of the vault's documents, which show how large each folder was.
    """
    depth = max((len(it.path.parts) for it in new), default=1)
    by_name: list[_Key] = [partial(_content_and_end, parts) for parts in range(depth, 0, -1)]
    by_content = [
        *by_name,
        lambda it: (it.content_hash, it.path.parent),
        lambda it: it.content_hash,
    ]
    moves = _paired(gone, new, by_content, {})
    moves |= _whole_chains(
        _paired([*gone, *edited], [*new, *edited.values()], by_content, moves), edited
    )
    moves |= _paired(adrift, new, by_name, moves)
    sizes = Counter(it.path.parent for it in {*held, *gone, *adrift})
    folders = _moved_folders(moves, sizes, set(gone), set(folders_in_use))
    return moves | _taken_along([*gone, *adrift], new, moves, folders)


def _content_and_end(parts: int, sighting: Sighting) -> Hashable:
    return sighting.content_hash, safe_path(sighting.path.parts[-parts:])


def _paired(
    olds: Sequence[Sighting], news: Sequence[Sighting], keys: Sequence[_Key], settled: Moves
) -> Moves:
    """Further pairs that agree on a key. The surest key comes first."""
    moves: Moves = {}
    for key in keys:
        waiting: dict[Hashable, deque[Sighting]] = defaultdict(deque)
        for old in olds:
            if old not in settled and old not in moves:
                waiting[key(old)].append(old)
        taken = {*settled.values(), *moves.values()}
        for new in news if waiting else []:
            if new not in taken and (alike := waiting.get(key(new))):
                moves[alike.popleft()] = new
    return moves


def _whole_chains(moves: Moves, edited: Moves) -> Moves:
    """A path that is still in use changes hands only if one document leaves and another comes.

    So names can be swapped, while a file that was backed up and then edited stays itself.
    """
    leaver_from = {file: old for old, file in edited.items()}
    comer_to = {file: old for old, file in moves.items()}
    whole = dict(moves)
    broken = [old for old, file in edited.items() if old not in moves or file not in comer_to]
    while broken:
        old = broken.pop()
        if (target := whole.pop(old, None)) and target in leaver_from:
            broken.append(leaver_from[target])
        if old in edited and (comer := comer_to.pop(edited[old], None)):
            broken.append(comer)
    return whole


def _moved_folders(
    moves: Moves, sizes: Counter[PurePath], gone: set[Sighting], in_use: set[PurePath]
) -> dict[PurePath, PurePath]:
    """Most of its files went there, since strangers too can share a licence.

    Half will do for a folder that keeps its name, or was under the named paths.
    """
    went = Counter(
        (old.path.parent, new.path.parent)
        for old, new in moves.items()
        if old.path.is_absolute() and old.path.name == new.path.name
        if old.path.parent not in in_use
    )
    named = {it.path.parent for it in gone}
    return {
        old: new
        for (old, new), count in went.items()
        if 2 * count + (old.name == new.name or old in named) > sizes[old]
    }


def _taken_along(
    olds: Sequence[Sighting],
    news: Sequence[Sighting],
    moves: Moves,
    folders: dict[PurePath, PurePath],
) -> Moves:
    """An edited file is known by its name, in a folder that its neighbours show to have moved."""
    taken = set(moves.values())
    free = {new.path: new for new in news if new not in taken}
    found = {}
    for old in olds:
        folder = None if old in moves else folders.get(old.path.parent)
        if folder and (new := free.pop(folder / old.path.name, None)):
            found[old] = new
    return found

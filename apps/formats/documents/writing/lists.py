"""Automatic numbering. Files store how to count, and not the numbers that people cite."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from apps.formats.documents.writing.numerals import Letters, numeral
from apps.formats.documents.writing.writer import BULLET

_PLACE = re.compile(r"%(10|[1-9])")


@dataclass(frozen=True)
class Level:
    # "%1.%2" stands for the numbers of the first and second levels.
    template: str = BULLET
    style: str = "1"
    start: int = 1
    letters: Letters = Letters.DOUBLED
    # Only an item at this level or above starts the count again. None is for any above.
    restarts_after: int | None = None
    # Writes "Article IV" as the 4 of "4.1".
    is_all_digits: bool = False


class Count:
    """Where one list has got to."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def label(self, levels: Mapping[int, Level], depth: int, number: int | None = None) -> str:
        """Counts an item, which may state its own number."""
        level = levels.get(depth, Level())
        following = self._numbers.get(depth, level.start - 1) + 1
        self._numbers[depth] = following if number is None else number
        for deeper in [it for it in self._numbers if it > depth]:
            limit = levels.get(deeper, Level()).restarts_after
            if limit is None or depth <= limit:
                del self._numbers[deeper]

        def written(place: re.Match[str]) -> str:
            shown = levels.get(int(place[1]), Level())
            value = self._numbers.setdefault(int(place[1]), shown.start)
            return numeral(value, "1" if level.is_all_digits else shown.style, shown.letters)

        return _PLACE.sub(written, level.template).strip()

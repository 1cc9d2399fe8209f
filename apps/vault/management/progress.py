"""A command that works through many files under a progress bar."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

from apps.core.commands import AppCommand

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 10


class ProgressCommand(AppCommand):
    def execute(self, *args: Any, **options: Any) -> Any:
        self._is_silent = options["verbosity"] == 0
        return super().execute(*args, **options)

    def with_bar(self, items: Iterable[T], **look: Any) -> Iterable[T]:
        # In a log, a bar that is redrawn ten times a second would drown everything else.
        interval = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES
        self._bar = tqdm(
            items, unit="file", mininterval=interval, miniters=0, disable=self._is_silent, **look
        )
        for item in self._bar:
            self._bar.set_postfix_str("", refresh=False)
            yield item

    def show_progress(self, name: str, percent: int) -> None:
        """Of one long file, beside the bar."""
        self._bar.set_postfix_str(f"{name} {percent}%", refresh=False)
        self._bar.update(0)

    def show_notes(self, name: object, notes: Iterable[str], *, is_failure: bool) -> None:
        for note in notes:
            with tqdm.external_write_mode(file=sys.stderr):
                self.stderr.write(f"{'Failed' if is_failure else 'Warning'}: {name}: {note}")

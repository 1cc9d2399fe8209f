"""Where a large body waits until its route has read it."""

import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.core.signals import request_finished

from apps.core import disk


class NamelessFileUploadHandler(FileUploadHandler):
    """Takes a large file into a temporary one with no name, which no crash can leave behind."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self._content = TemporaryFile()  # noqa: SIM115
        self._thread = threading.get_ident()
        request_finished.connect(self._discard)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        require_temporary_room(len(raw_data))
        self._content.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        self._content.seek(0)
        request_finished.disconnect(self._discard)
        return UploadedFile(
            self._content, self.file_name, self.content_type, file_size, self.charset
        )

    def _discard(self, **_: Any) -> None:
        """Django closes only whole files. Half of one would keep its room until collected."""
        if threading.get_ident() == self._thread:
            request_finished.disconnect(self._discard)
            with suppress(OSError):
                self._content.close()


def require_temporary_room(size: int) -> None:
    """On the home's disk, a temporary file must not take the room that PostgreSQL was given."""
    is_beside_home = Path(gettempdir()).stat().st_dev == settings.HOME.stat().st_dev
    if is_beside_home and disk.is_full(settings.HOME, after_adding=size):
        raise disk.DiskFull

"""Bounds every multipart form, the admin's and the sign-in page's too.

Django limits a form's fields, but would write files of any size to disk before a view saw them.
"""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import MemoryFileUploadHandler

from apps.core.errors import TooLarge

_MEGABYTE = 1024 * 1024


class FormTooLarge(TooLarge, RequestDataTooBig):
    """The API names the limit, and Django's own pages answer with their 400."""


class BoundedUploadHandler(MemoryFileUploadHandler):
    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, *args: Any, **kwargs: Any
    ) -> None:
        largest_mb = max(settings.MAX_FILE_MB, settings.FAQ_FILE_MAX_BYTES // _MEGABYTE)
        # The extra megabyte is for the form's other fields.
        if content_length >= (largest_mb + 1) * _MEGABYTE:
            raise FormTooLarge(f"The upload is over the size limit of {largest_mb} MB.")
        super().handle_raw_input(input_data, META, content_length, *args, **kwargs)

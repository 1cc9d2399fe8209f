"""Request bodies may be as large as a file, and are refused unread if they say they are larger."""

from django.conf import settings
from rest_framework.request import Request

from apps.core.errors import AppError
from apps.core.parsers import BoundedJSONParser
from apps.vault import uploads

# Room for a title, boundaries and headers around a file that is just within the limit.
_ENVELOPE_BYTES = 64 * 1024


class TextParser(BoundedJSONParser):
    def max_bytes(self) -> int:
        return int(settings.MAX_FILE_MB * uploads.MEGABYTE + _ENVELOPE_BYTES)


def check_length(request: Request) -> None:
    """Django reads no more than the stated length, so this bounds the body."""
    length = str(request.META.get("CONTENT_LENGTH") or "")
    if length.isdecimal():
        uploads.check_size(int(length) - _ENVELOPE_BYTES)
    elif "Transfer-Encoding" in request.headers:
        raise LengthRequired("An upload needs a Content-Length header.")


class LengthRequired(AppError):
    status = 411
    code = "length_required"

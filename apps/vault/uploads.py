"""What was uploaded, checked against the limits and given names that are safe to keep."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile

from apps.core.api.parsers import MEGABYTE
from apps.core.errors import TooLarge
from apps.core.text import clean
from apps.vault.models import LONGEST_NAME

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_EXTENSION = re.compile(r"\.([A-Za-z][A-Za-z0-9]{0,9})$")


@dataclass(frozen=True)
class Upload:
    title: str
    file_name: str
    content: "File[bytes]"
    content_hash: str
    is_title_chosen: bool = False
    path: str = ""


def prepare(
    *, title: str, file_name: str, content: "bytes | File[bytes]", path: str = ""
) -> Upload:
    """A blank title is taken from the file's name, until the file has been read."""
    file = ContentFile(content) if isinstance(content, bytes) else content
    check_size(file.size)
    digest = hashlib.sha256()
    for piece in file.chunks():
        digest.update(piece)
    name, chosen = safe_file_name(file_name), safe_title(title)
    return Upload(chosen or title_of(name), name, file, digest.hexdigest(), bool(chosen), path)


def check_size(size: int) -> None:
    if size > settings.MAX_FILE_MB * MEGABYTE:
        message = f"The file is over the size limit of {settings.MAX_FILE_MB} MB."
        raise TooLarge(message, field="file")


def title_of(file_name: str) -> str:
    return _EXTENSION.sub("", file_name).strip() or file_name


def extension_of(file_name: str) -> str:
    found = _EXTENSION.search(file_name)
    return found[1].lower() if found else ""


def text_file_name(title: str) -> str:
    return re.sub(r"[/\\]", "-", title) + ".txt"


def safe_title(title: str) -> str:
    return _one_line(title)[:LONGEST_NAME].rstrip()


def safe_path(parts: Sequence[str]) -> str:
    *folders, name = parts
    return "/".join([*(_one_line(folder) or "folder" for folder in folders), safe_file_name(name)])


def safe_file_name(file_name: str) -> str:
    name = PurePosixPath(_one_line(file_name).replace("\\", "/")).name or "document"
    suffix = name[len(_EXTENSION.sub("", name)) :]
    return name.removesuffix(suffix)[: LONGEST_NAME - len(suffix)] + suffix


def _one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", clean(text)).split())

"""The widget's scripts and styles: compressed, open to any page, and cached by their content."""

import gzip
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

_FOLDERS = ("chat", "widget")
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "Vary": "Accept-Encoding",
}


@dataclass(frozen=True)
class _Asset:
    content: bytes
    compressed: bytes
    content_type: str


@cache
def version() -> str:
    """In each file's address, so that a browser never mixes the modules of two releases."""
    return hashlib.sha256(b"".join(it.content for it in _assets().values())).hexdigest()[:12]


@require_safe
def loader(request: HttpRequest) -> HttpResponse:
    return _serve(request, "widget/loader.js", "public, max-age=600")


@require_safe
def versioned(request: HttpRequest, wanted: str, name: str) -> HttpResponse:
    is_ours = wanted == version()
    return _serve(request, name, "public, max-age=31536000, immutable" if is_ours else "no-store")


def _serve(request: HttpRequest, name: str, caching: str) -> HttpResponse:
    asset = _assets().get(name)
    if asset is None:
        raise Http404
    headers = {**_HEADERS, "Content-Type": asset.content_type, "Cache-Control": caching}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(asset.compressed, headers={**headers, "Content-Encoding": "gzip"})
    return HttpResponse(asset.content, headers=headers)


@cache
def _assets() -> dict[str, _Asset]:
    root = Path(settings.STATICFILES_DIRS[0])
    files = sorted(file for folder in _FOLDERS for file in (root / folder).rglob("*"))
    return {it.relative_to(root).as_posix(): _read(it) for it in files if it.suffix in _TYPES}


def _read(file: Path) -> _Asset:
    content = file.read_bytes()
    return _Asset(content, gzip.compress(content), _TYPES[file.suffix])


urlpatterns = [
    path("widget.js", loader),
    path("widget/<slug:wanted>/<path:name>", versioned),
]

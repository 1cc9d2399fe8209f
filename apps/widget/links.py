"""The addresses that staff give a site: its origins, and its contact link."""

import re
from urllib.parse import SplitResult, urlsplit

import idna

from apps.core.errors import Invalid

_USUAL_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:]+\]")
_CONTACT = re.compile(r"(https?://[^\s/]|mailto:\S|tel:\S)\S*", re.IGNORECASE)


def origin_of(url: str) -> str:
    """As a browser would send it for a page at this address. Empty if there is none."""
    try:
        parts = urlsplit(url)
        host, port = _host(parts), parts.port
    except ValueError:
        return ""
    if parts.scheme not in _USUAL_PORTS or "@" in parts.netloc or not _HOST.fullmatch(host):
        return ""
    is_usual = port in (None, _USUAL_PORTS[parts.scheme])
    return f"{parts.scheme}://{host}" + ("" if is_usual else f":{port}")


def checked_origin(text: str) -> str:
    """A path is refused, since it would seem to keep the chat from the origin's other pages."""
    text = text.strip()
    origin = origin_of(text)
    if origin and not any(mark in text.partition("//")[2].removesuffix("/") for mark in "/?#"):
        return origin
    message = f"{text!r} is not an origin such as https://shop.example, with no path or wildcard."
    raise Invalid(message, field="origins")


def checked_contact_link(text: str) -> str:
    text = text.strip()
    if text and not (_CONTACT.fullmatch(text) and text.isprintable()):
        message = "A contact link starts with https://, http://, mailto: or tel:, and has no space."
        raise Invalid(message, field="contact_link")
    return text


def _host(parts: SplitResult) -> str:
    host = parts.hostname or ""
    if ":" in host:
        return f"[{host}]"
    return host if host.isascii() else idna.encode(host, uts46=True).decode()

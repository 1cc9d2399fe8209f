from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.conf import settings


@dataclass(frozen=True)
class Server:
    """Where a vendor is reached, and the settings to name when that goes wrong."""

    vendor: str
    url: str
    key: str = field(repr=False)
    url_setting: str
    key_setting: str

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.url).hostname in {"localhost", "127.0.0.1", "::1"}


def server_of(vendor: str) -> Server:
    if vendor == "compatible":
        url, key = _api_root(settings.COMPATIBLE_URL), settings.COMPATIBLE_KEY
        return Server(vendor, url, key, "DEPTHAWARE_COMPATIBLE_URL", "DEPTHAWARE_COMPATIBLE_KEY")
    names = f"{vendor.upper()}_BASE_URL", f"{vendor.upper()}_API_KEY"
    return Server(vendor, getattr(settings, names[0]), getattr(settings, names[1]), *names)


def _api_root(url: str) -> str:
    """People give the bare host, the API's root or the full route."""
    root = url.rstrip("/").removesuffix("/chat/completions")
    return root if urlsplit(root).path else f"{root}/v1"

"""Where a request comes from, for the limits that count by address."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest


def client_network(request: HttpRequest) -> str:
    """An IPv4 address, or the /64 of an IPv6 one, since a subscriber holds all of that."""
    text = _client_address(request)
    try:
        address = ip_address(_without_port(text))
    except ValueError:
        return text
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)


def _client_address(request: HttpRequest) -> str:
    """Each proxy adds one hop at the end. Any before those are the client's own claim."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    hops = [*filter(None, map(str.strip, forwarded)), request.META.get("REMOTE_ADDR", "")]
    return str(hops[max(0, len(hops) - 1 - settings.PROXIES)])


def _without_port(text: str) -> str:
    if text.startswith("["):
        return text[1:].partition("]")[0]
    return text.partition(":")[0] if text.count(":") == 1 else text

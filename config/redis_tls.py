"""Spells out a `rediss://` URL's checks, so that Celery and our own client both make them."""

import ssl
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

_CHOICES = {
    "ssl_cert_reqs": ("required", "optional", "none"),
    "ssl_check_hostname": ("true", "false"),
}


def verified(name: str, url: str) -> str:
    """Unless its URL says otherwise, Celery accepts any certificate. `name` is the setting's."""
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    if parts.scheme != "rediss":
        if any(option.startswith("ssl_") for option in options):
            raise ImproperlyConfigured(f"{name} has ssl_ options, so it must start with rediss://.")
        return url
    for option, choices in _CHOICES.items():
        # Celery's manual spells them like CERT_REQUIRED, which redis-py refuses.
        options[option] = options.get(option, choices[0]).lower().removeprefix("cert_")
        if options[option] not in choices:
            raise ImproperlyConfigured(f"{option} in {name} must be one of: {', '.join(choices)}.")
    if authority := options.get("ssl_ca_certs"):
        _require_certificates(name, authority)
    return parts._replace(query=urlencode(options)).geturl()


def _require_certificates(name: str, path: str) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except (OSError, ValueError) as error:
        message = f"ssl_ca_certs in {name} must be a file of PEM certificates; {path}: {error}."
        raise ImproperlyConfigured(message) from None

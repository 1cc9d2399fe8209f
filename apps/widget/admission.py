"""Which pages may use a site's routes, and who their bearer is."""

import re
from contextlib import suppress
from typing import Any
from uuid import UUID

from django import db
from django.http import HttpRequest
from django.utils import timezone

from apps.accounts.authentication import ApiKeyAuthentication
from apps.accounts.bearers import VISITOR_PREFIX
from apps.accounts.errors import BadCredentials
from apps.accounts.keys import KeyHolder
from apps.accounts.models import Site
from apps.core.errors import Forbidden, NotFound
from apps.widget import links, visitors

_SITE_ROUTE = re.compile(r"/api/v1/sites/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:/|$)")
_IS_LISTED = "widget.origin_is_listed"


def admit(request: HttpRequest, site_id: UUID) -> Site:
    """CORS only keeps a page from reading the reply. This keeps it from asking."""
    site = Site.objects.filter(pk=site_id).first()
    if site is None:
        raise NotFound("There is no such site.")
    if _origin(request) not in site.origins:
        raise Forbidden("This page's origin is not one of the site's.", code="origin_not_listed")
    request.META[_IS_LISTED] = True
    if not site.is_active:
        raise Forbidden("This chat is switched off.", code="site_off")
    return site


def allows_cors(*, request: HttpRequest, **_: Any) -> bool:
    """Only a preflight asks the database: a stream would hold the connection to its end."""
    if request.method == "OPTIONS" and (route := _SITE_ROUTE.match(request.path_info)):
        with suppress(Forbidden, NotFound, db.Error):
            admit(request, UUID(route[1]))
    return _IS_LISTED in request.META


class SiteAuthentication(ApiKeyAuthentication):
    """Takes the tokens of one site's visitors, besides whatever the rest of the API takes."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def holder_of(self, secret: str) -> KeyHolder:
        if not secret.startswith(VISITOR_PREFIX):
            return super().holder_of(secret)
        if visitor := visitors.find_visitor(self._site, secret, now=timezone.now()):
            return KeyHolder(visitor, is_service=False)
        raise BadCredentials("This conversation has ended. Ask again to start a new one.")


def _origin(request: HttpRequest) -> str:
    """A browser sends no Origin with a GET to the page's own server."""
    return links.origin_of(request.META.get("HTTP_ORIGIN") or request.META.get("HTTP_REFERER", ""))

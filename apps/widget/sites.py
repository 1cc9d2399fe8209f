"""Making, changing and deleting sites."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.html import format_html

from apps.accounts.models import Site
from apps.core.errors import Conflict, Invalid
from apps.core.modes import Mode
from apps.core.queue import enqueue
from apps.core.text import clean, one_line
from apps.vault.models import Library
from apps.widget import links, tasks, visitors

MOST_STARTERS = 5


@transaction.atomic
def save_site(*, site: Site, libraries: Iterable[Library] | None = None) -> Site:
    """Libraries that are None stay as they are."""
    _tidy(site)
    _check(site)
    try:
        site.save()
    except IntegrityError as error:
        raise Conflict("A site has this name already.", field="name") from error
    if libraries is not None:
        site.libraries.set(libraries)
    if not site.is_active:
        visitors.end_tokens(site=site)
    return site


@transaction.atomic
def delete_site(*, site: Site) -> None:
    """Its visitors' tokens end with it. They may be many, so a worker erases them."""
    site.delete()
    enqueue(tasks.erase_visitors)


def usual_mode(site: Site) -> Mode:
    return Mode.THOUGHTFUL if Mode.THOUGHTFUL in site.modes else Mode(site.modes[0])


def script_tag(site: Site, server_url: str) -> str:
    tag = '<script async src="{}/widget.js" data-site="{}"></script>'
    return format_html(tag, server_url.rstrip("/"), site.pk)


def _tidy(site: Site) -> None:
    site.name, site.greeting = one_line(clean(site.name)), clean(site.greeting).strip()
    site.starters = list(filter(None, (one_line(clean(text)) for text in site.starters)))
    site.origins = list(dict.fromkeys(map(links.checked_origin, site.origins or ())))
    site.contact_link = links.checked_contact_link(site.contact_link)
    site.modes = [mode for mode in Mode.values if mode in site.modes]


def _check(site: Site) -> None:
    if not site.origins:
        raise Invalid("A site needs an origin, such as https://shop.example.", field="origins")
    if len(site.starters) > MOST_STARTERS:
        raise Invalid(f"A site has at most {MOST_STARTERS} opening questions.", field="starters")
    try:
        site.clean_fields()
    except ValidationError as error:
        field, (message, *_) = next(iter(error.message_dict.items()))
        raise Invalid(f"{field}: {message}", field=field) from error

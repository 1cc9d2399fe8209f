"""Making, changing and deleting libraries. Their documents go through `vault.services`."""

from collections.abc import Iterable

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet

from apps.accounts.models import ApiKey, Site, User
from apps.accounts.services import close_account
from apps.core import versions
from apps.core.errors import Conflict, Invalid
from apps.core.text import check_length, clean, one_line
from apps.vault import selectors, signals
from apps.vault.libraries import erasing
from apps.vault.models import LONGEST_LIBRARY_NAME, Library


@transaction.atomic
def save_library(
    *,
    library: Library,
    groups: Iterable[Group] | None = None,
    services: Iterable[User] | None = None,
    sites: Iterable[Site] | None = None,
) -> Library:
    """Readers that are None stay as they are."""
    library.name = _checked(library.name)
    versions.bump_shared("libraries")
    if library.holder_id is None:
        # No username may hold a colon, so no command or form can name this account.
        library.holder = User.objects.create(
            username=f"library:{library.pk}", password=make_password(None), is_active=False
        )
    try:
        library.save()
    except IntegrityError as error:
        raise Conflict("A library has this name already.", field="name") from error
    if groups is not None:
        library.groups.set(groups)
    if services is not None:
        library.services.set(services)
    if sites is not None:
        library.sites.set(sites)
    return library


@transaction.atomic
def ensure_library(*, name: str) -> Library:
    """A new one is readable by every signed-in user."""
    name = _checked(name)
    # Held until commit, so that two imports do not both make it.
    versions.bump_shared("libraries")
    found = Library.objects.filter(name__iexact=name).first()
    return found or save_library(library=Library(name=name, is_for_everyone=True))


@transaction.atomic
def delete_library(*, library: Library) -> None:
    versions.lock_vault(library.holder_id)
    signals.library_deleting.send(Library, library=library)
    erasing.erase_later(selectors.documents_of(library.holder_id).values_list("pk", flat=True))
    close_account(user=library.holder)


def service_accounts() -> QuerySet[User]:
    """Those that have end users, or a key that could make some."""
    has_key = Exists(ApiKey.objects.filter(user=OuterRef("pk"), is_service=True))
    has_users = Exists(User.objects.filter(service=OuterRef("pk")))
    return User.objects.filter(has_key | has_users).order_by("username")


def _checked(name: str) -> str:
    if not (name := one_line(clean(name))):
        raise Invalid("A library needs a name.", field="name")
    check_length("name", name, LONGEST_LIBRARY_NAME)
    return name

"""Anonymous users. One is made at their first question, and erased some days after their last."""

import secrets
import uuid
from datetime import datetime, timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction

from apps.accounts import keys
from apps.accounts.bearers import VISITOR_PREFIX
from apps.accounts.models import Site, User, Visit
from apps.accounts.services import close_account


@transaction.atomic
def create_visitor(*, site: Site, now: datetime) -> tuple[User, str]:
    """Also gives their token, of which only a hash is kept."""
    secret = VISITOR_PREFIX + secrets.token_urlsafe(32)
    # No username may hold a colon, so no command or form can name this account.
    name = f"visitor:{uuid.uuid4()}"
    user = User.objects.create(username=name, password=make_password(None), is_visitor=True)
    Visit.objects.create(site=site, user=user, digest=keys.digest(secret), last_asked_at=now)
    return user, secret


def find_visitor(site: Site, secret: str, *, now: datetime) -> User | None:
    current = site.visits.filter(last_asked_at__gt=_kept_since(site, now), user__is_active=True)
    visit = current.filter(digest=keys.digest(secret)).select_related("user").first()
    return visit.user if visit else None


def note_question(*, site: Site, user: User, now: datetime) -> None:
    """From their first, a signed-in user reads the site's libraries too."""
    Visit.objects.bulk_create(
        [Visit(site=site, user=user, last_asked_at=now)],
        update_conflicts=True,
        unique_fields=["user", "site"],
        update_fields=["last_asked_at"],
    )


def end_tokens(*, site: Site) -> None:
    site.visits.exclude(digest="").update(digest="")


def erase_overdue(*, now: datetime) -> None:
    """Also those whose site was deleted."""
    for site in Site.objects.all():
        site.visits.filter(last_asked_at__lte=_kept_since(site, now)).delete()
    for user in User.objects.filter(is_visitor=True, visits=None).only("pk"):
        close_account(user=user)


def _kept_since(site: Site, now: datetime) -> datetime:
    return now - timedelta(days=site.keep_days)

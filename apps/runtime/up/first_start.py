"""What a new installation is given, once."""

import secrets
from itertools import count

from django.core.management import call_command
from django.db import transaction

from apps.accounts.models import User
from apps.answercache.models import FaqEntry
from apps.runtime.models import FirstStart


def is_due() -> bool:
    return not FirstStart.objects.exists()


def seed_faq() -> None:
    """Load the built-in FAQ, unless the operator has already loaded their own."""
    if not FaqEntry.objects.exists():
        call_command("seed_global_cache")


def finish() -> tuple[str, str] | None:
    """Create the first admin if there is none, and return their name and password."""
    with transaction.atomic():
        FirstStart.objects.create()
        if User.objects.filter(is_superuser=True).exists():
            return None
        username, password = _free_username(), secrets.token_urlsafe(12)
        User.objects.create_superuser(username, password=password)
        return username, password


def _free_username() -> str:
    # An existing "admin" may hold API keys, which must not gain an admin's rights.
    names = (f"admin{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username=name).exists())

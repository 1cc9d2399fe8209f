"""Fills an empty installation. Every figure was really logged; only dates are moved."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.db import transaction

from apps.accounts.models import User
from apps.accounts.services import close_account
from apps.answercache.faq.builtin import builtin_faq
from apps.answercache.faq.files.importing import import_file
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import FaqEntry
from apps.answercache.types import Tier
from apps.chat.models import LookupLog
from apps.console import tasks
from apps.console.demo import story
from apps.console.demo.visitor import Visitor
from apps.console.roles import CURATOR
from apps.core.errors import Conflict
from apps.vault.models import Document

USERNAMES = ("demo", "demo-2", "demo-3", "demo-4", "demo-5")


@dataclass(frozen=True)
class Filled:
    password: str
    documents: int
    questions: int
    cache_hits: int


def fill(*, now: datetime) -> Filled:
    _require_empty()
    if not FaqEntry.objects.exists():
        stamp = Stamp(None, "Import of the built-in FAQ", now)
        import_file(file=builtin_faq(), replaces=False, stamp=stamp)
    password = secrets.token_urlsafe(12)
    users = _create_users(password)
    _play(users)
    tasks.find_candidates()
    log = LookupLog.objects.filter(user__in=users, is_later_step=False)
    documents = Document.objects.filter(user__in=users).count()
    return Filled(password, documents, log.count(), log.exclude(tier=Tier.COMPUTED).count())


def _require_empty() -> None:
    """The first admin, and the FAQ question that `up` suggests to them, do not count as use."""
    if User.objects.filter(username__in=USERNAMES).count() == len(USERNAMES):
        raise Conflict("The demo is loaded already. For a new password, run: changepassword demo")
    signs_of_use = {
        "user accounts": User.objects.exclude(is_superuser=True),
        "an account with a demo user's name": User.objects.filter(username__in=USERNAMES),
        "documents": Document.objects.all(),
        "conversations": LookupLog.objects.filter(is_curated=False),
        "its own FAQ": FaqEntry.objects.filter(seed_key=""),
    }
    if found := [name for name, rows in signs_of_use.items() if rows.exists()]:
        raise Conflict(
            f"The demo is for an empty installation, and this one has {', '.join(found)}. "
            "Set DEPTHAWARE_HOME to a new folder to try it."
        )


@transaction.atomic
def _create_users(password: str) -> list[User]:
    hashed = make_password(password)
    users = [
        User.objects.create(username=name, password=hashed, is_staff=name == USERNAMES[0])
        for name in USERNAMES
    ]
    users[0].groups.add(Group.objects.get(name=CURATOR))
    return users


def _play(users: list[User]) -> None:
    """A run that fails takes its users with it, so that it can be tried again."""
    try:
        with TemporaryDirectory() as folder:
            story.play([Visitor(user, Path(folder)) for user in users])
    except BaseException:
        LookupLog.objects.filter(user__in=users).delete()
        for user in users:
            close_account(user=user)
        raise

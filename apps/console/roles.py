"""The Curator group: all of the curation, and nothing that leads to a user's content."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import connection

CURATOR = "Curator"

VIEW_DASHBOARD = "console.view_lookuptally"
VIEW_FAQ = "answercache.view_faqentry"
ADD_FAQ = "answercache.add_faqentry"
CHANGE_FAQ = "answercache.change_faqentry"
VIEW_ARTICLES = "encyclopedia.view_entry"
ADD_ARTICLES = "encyclopedia.add_entry"
CHANGE_ARTICLES = "encyclopedia.change_entry"

# Managing users or keys is left out, since either would let a curator sign in as someone else.
CURATOR_PERMISSIONS = (
    VIEW_DASHBOARD,
    VIEW_FAQ,
    ADD_FAQ,
    CHANGE_FAQ,
    VIEW_ARTICLES,
    ADD_ARTICLES,
    CHANGE_ARTICLES,
    *(f"chat.{verb}_knowledgenote" for verb in ("view", "add", "change", "delete")),
)


def ensure_curator_group(**kwargs: Any) -> None:
    """Runs after every migration. It adds what is missing, and keeps what an admin granted."""
    if Group._meta.db_table not in connection.introspection.table_names():
        return
    names = [name.split(".") for name in CURATOR_PERMISSIONS]
    # Django creates permissions app by app, and may not have reached these yet.
    for label in {label for label, _ in names}:
        create_permissions(apps.get_app_config(label), verbosity=0)
    group, _ = Group.objects.get_or_create(name=CURATOR)
    group.permissions.add(
        *(Permission.objects.get(content_type__app_label=app, codename=code) for app, code in names)
    )

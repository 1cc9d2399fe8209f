"""The Curator group: all of the curation, and nothing that leads to a user's content."""

from typing import Any

from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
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
    *(f"vault.{verb}_library" for verb in ("view", "add", "change", "delete")),
)


def ensure_curator_group(**kwargs: Any) -> None:
    """Runs after every migration. It adds what is missing, and keeps what an admin granted."""
    if Group._meta.db_table not in connection.introspection.table_names():
        return
    group, _ = Group.objects.get_or_create(name=CURATOR)
    group.permissions.add(*map(_permission, CURATOR_PERMISSIONS))


def _permission(name: str) -> Permission:
    """Django creates permissions app by app, and may not have reached this one yet."""
    app, codename = name.split(".")
    verb, model_name = codename.split("_")
    model = apps.get_model(app, model_name)
    return Permission.objects.get_or_create(
        content_type=ContentType.objects.get_for_model(model, for_concrete_model=False),
        codename=codename,
        defaults={"name": f"Can {verb} {model._meta.verbose_name}"},
    )[0]

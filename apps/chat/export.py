"""All that is stored about one user."""

from typing import Any, cast

from apps.accounts.models import User
from apps.chat.conversations import services
from apps.chat.models import Conversation, LookupLog, Turn
from apps.core.signals import export_requested


def describe_account(user: User) -> dict[str, Any]:
    return {
        "username": user.username,
        "external_id": user.external_id or None,
        "is_staff": user.is_staff,
        "profile_summary": user.profile_summary,
    }


def export_all(user: User) -> dict[str, Any]:
    details = ("email", "first_name", "last_name", "date_joined")
    own = Conversation.objects.filter(user=user).order_by("created_at")
    exported = {
        "account": describe_account(user) | User.objects.values(*details).get(pk=user.pk),
        "api_keys": list(user.api_keys.values("name", "prefix", "created_at", "revoked_at")),
        "conversations": [services.describe(conversation) for conversation in own],
        "traces": list(Turn.objects.filter(user=user).values("id", "trace", "objection")),
        "lookups": list(LookupLog.objects.filter(user=user).order_by("pk").values()),
    }
    for _, sections in export_requested.send(sender=User, user_id=user.pk):
        exported.update(cast(dict[str, Any], sections))
    return exported

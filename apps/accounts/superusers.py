"""Someone must always be able to open the console and grant rights."""

from collections.abc import Collection

from apps.accounts.models import User
from apps.core.errors import Conflict

RIGHTS = ("is_active", "is_staff", "is_superuser")


def require_one_besides(user_ids: Collection[int]) -> None:
    """Call it in the transaction that removes them, so that two cannot each count on the other."""
    able = User.objects.filter(**dict.fromkeys(RIGHTS, True)).order_by("pk")
    ids = set(able.select_for_update(no_key=True).values_list("pk", flat=True))
    if ids and ids.issubset(user_ids):
        raise Conflict(
            "This would leave no superuser who can sign in. Make someone else a superuser first.",
            code="last_superuser",
        )

from django.contrib.auth import authenticate, password_validation
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from apps.accounts.models import User
from apps.core.errors import Invalid, LimitReached


def change_password(*, request: HttpRequest, user: User, current: str, new: str) -> None:
    """It ends every session of the user's."""
    _check_current(request, user, current)
    try:
        password_validation.validate_password(new, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="new_password") from error
    user.set_password(new)
    user.save(update_fields=["password"])


def _check_current(request: HttpRequest, user: User, password: str) -> None:
    """As a sign-in, so that guesses count toward its limit."""
    try:
        owner = authenticate(request, username=user.username, password=password)
    except ValidationError as error:
        wait = (error.params or {}).get("retry_after")
        raise LimitReached(error.messages[0], retry_after=wait) from error
    if owner is None:
        raise Invalid("That is not your current password.", field="current_password")

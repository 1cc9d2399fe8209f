import hashlib
import math
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from apps.accounts import limits
from apps.accounts.addresses import client_network
from apps.accounts.models import User

TOO_MANY_SIGN_INS = "too_many_sign_ins"


class LimitedSignInBackend(ModelBackend):
    """Limits failed sign-ins by name and address, so a stranger cannot lock a user out."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        if not settings.SIGN_IN_LIMIT or request is None:
            return super().authenticate(request, username, password, **kwargs)
        allowed, seconds = settings.SIGN_IN_LIMIT
        who = f"{username} {client_network(request)}".encode(errors="replace")
        counter = f"sign-ins:{hashlib.sha256(who).hexdigest()}"
        # Counted before the check, so that parallel guesses cannot outrun the limit.
        attempts, wait = limits.count(counter, 1, seconds)
        if attempts > allowed:
            message = f"Too many failed sign-ins. Try again in {math.ceil(wait / 60)} min."
            raise ValidationError(message, code=TOO_MANY_SIGN_INS, params={"retry_after": wait})
        user = super().authenticate(request, username, password, **kwargs)
        if user:
            limits.count(counter, -attempts, seconds)
        return user

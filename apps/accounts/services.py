import uuid

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction

from apps.accounts import keys, superusers
from apps.accounts.models import User
from apps.core import sql, versions
from apps.core.errors import Forbidden, Invalid, NotFound

_LONGEST_EXTERNAL_ID = 255
_FIND_OUTSIDER = {
    kind: sql.Prepared(f"""
        SELECT {keys.USER_COLUMNS} FROM accounts_user u
        WHERE external_id = %(external_id)s AND {known_to}
    """)
    for kind, known_to in (
        ("ext", "service_id = %(service_id)s"),
        ("oidc", "issuer = %(issuer)s AND issuer <> ''"),
    )
}


def get_user(username: str) -> User:
    if user := User.objects.filter(username=username, is_active=True).first():
        return user
    raise NotFound(f"There is no active user named {username!r}.")


def ensure_user(*, username: str) -> User:
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise Invalid(f"{username!r} cannot be a username. {error.messages[0]}") from error
    defaults = {"password": make_password(None)}
    user, _ = User.objects.get_or_create(username=username, defaults=defaults)
    return _active(user)


def ensure_external_user(*, service: User, external_id: str) -> User:
    """A service's users are its own: the same id under another service is someone else."""
    return _ensure_outsider("ext", external_id, service_id=service.pk)


def ensure_provider_user(*, issuer: str, subject: str) -> User:
    """Known by issuer and subject alone, so no name or email address leads to another account."""
    return _ensure_outsider("oidc", subject, issuer=issuer)


@transaction.atomic
def set_profile(*, user: User, summary: str) -> None:
    if summary != user.profile_summary:
        user.profile_summary = summary
        user.save(update_fields=["profile_summary"])
        versions.bump_own("profile", user.pk)


@transaction.atomic
def close_account(*, user: User) -> None:
    """Everything of a user's hangs from their row, so deleting it erases the rest."""
    if user.is_superuser:
        superusers.require_one_besides([user.pk])
    user_ids = [user.pk, *user.external_users.values_list("pk", flat=True)]
    versions.lock_vault(user.pk)
    # A request in flight could otherwise add a row that the deletion has not collected.
    list(User.objects.select_for_update().filter(pk__in=user_ids).values_list("pk"))
    user.delete()
    for user_id in user_ids:
        versions.forget_user(user_id)


def _ensure_outsider(kind: str, external_id: str, **known_to: int | str) -> User:
    if not (0 < len(external_id) <= _LONGEST_EXTERNAL_ID and external_id.isprintable()):
        message = f"A user's id is printable text of at most {_LONGEST_EXTERNAL_ID} characters."
        raise Invalid(message, code="invalid_identity")
    identity = {**known_to, "external_id": external_id}
    if found := sql.rows(_FIND_OUTSIDER[kind], identity):
        return _active(keys.user_from_columns(found[0]))
    defaults = {"username": f"{kind}-{uuid.uuid4()}", "password": make_password(None)}
    return User.objects.get_or_create(defaults, **identity)[0]


def _active(user: User) -> User:
    if not user.is_active:
        raise Forbidden(f"The account {user.username!r} is disabled.")
    return user

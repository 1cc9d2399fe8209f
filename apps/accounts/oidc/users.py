"""The account and groups of someone whom the provider vouches for."""

from django.contrib.auth.models import Group

from apps.accounts import services
from apps.accounts.models import User
from apps.accounts.oidc.claims import Identity


def sign_in(identity: Identity) -> User:
    user = services.ensure_provider_user(issuer=identity.issuer, subject=identity.subject)
    if identity.groups is not None:
        _set_groups(user, identity.groups)
    return user


def _set_groups(user: User, names: frozenset[str]) -> None:
    """A group with any permission is one for staff, and no claim opens it."""
    wanted = set(Group.objects.filter(name__in=names, permissions=None))
    if wanted != set(user.groups.all()):
        user.groups.set(wanted)

import pytest
from django.contrib.auth.models import Group
from django.test import Client

from apps.console.roles import CURATOR, ensure_curator_group
from tests.accounts.factories import UserFactory


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def curator(user):
    ensure_curator_group()
    curator = UserFactory(username="cora", is_staff=True)
    curator.groups.add(Group.objects.get(name=CURATOR))
    return curator


@pytest.fixture
def console(curator):
    return signed_in(curator)


@pytest.fixture
def root(user):
    return signed_in(UserFactory(username="root", is_staff=True, is_superuser=True))

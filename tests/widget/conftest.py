import pytest

from tests.accounts.factories import SiteFactory
from tests.widget.support import Guest


@pytest.fixture
def site(user):
    return SiteFactory(name="Kettle shop", contact_link="mailto:help@shop.example")


@pytest.fixture
def guest(site):
    return Guest(site)

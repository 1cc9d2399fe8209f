from django.utils import timezone

from apps.accounts.models import Site, Visit
from apps.vault.libraries.access import readable_by
from tests.accounts.factories import SiteFactory, UserFactory, visitor_of
from tests.conftest import client_for
from tests.vault.factories import library_of


def names(user):
    return {library.name for library in readable_by(user.pk).libraries}


def test_a_visitor_reads_their_own_sites_libraries_alone_while_it_is_on(user):
    shop, blog = SiteFactory.create_batch(2)
    library_of("Handbook")
    library_of("Help", everyone=False, sites=[shop])
    library_of("Posts", everyone=False, sites=[blog])
    visitor = visitor_of(shop)
    assert (names(visitor), names(user)) == ({"Help"}, {"Handbook"})

    Visit.objects.create(site=shop, user=user, last_asked_at=timezone.now())
    assert names(user) == {"Handbook", "Help"}

    Site.objects.filter(pk=shop.pk).update(is_active=False)
    assert (names(visitor), names(user)) == (set(), {"Handbook"})


def test_staff_name_a_librarys_sites_by_api(db):
    visitor = visitor_of(SiteFactory(name="Shop"))
    staff = client_for(UserFactory(is_staff=True, is_superuser=True))
    made = staff.post("/api/v1/libraries", {"name": "Help", "sites": ["Shop"]}).json()
    assert (made["sites"], names(visitor)) == (["Shop"], {"Help"})

    url = f"/api/v1/libraries/{made['id']}"
    assert staff.patch(url, {"sites": ["Nowhere"]}).json()["error"]["field"] == "sites"
    assert staff.patch(url, {"sites": []}).json()["sites"] == []
    assert names(visitor) == set()

import html

import pytest
from django.contrib.auth.models import Permission

from apps.accounts.models import Site, User
from tests.accounts.factories import SiteFactory, UserFactory, visitor_of
from tests.console.conftest import signed_in
from tests.console.factories import text_of
from tests.vault.factories import library_of

SITES = "/admin/accounts/site/"
FORM = {
    "name": "<b>Shop</b>",
    "is_active": "on",
    "origins": "HTTPS://Shop.example:443/\r\n\r\nhttp://localhost:3000",
    "colour": "#aa0000",
    "greeting": "Hello",
    "starters": "Do you ship, or not?\r\nWhen are you open?",
    "modes": ["quick"],
    "visitor_limit": 5,
    "address_limit": 9,
    "daily_limit": 100,
    "keep_days": 7,
}


def test_an_administrator_makes_a_site_gets_its_tag_and_deletes_it(root, worker):
    library = library_of()
    page = text_of(root.post(f"{SITES}add/", {**FORM, "libraries": [library.pk]}, follow=True))

    site = library.sites.get()
    assert site.origins == ["https://shop.example", "http://localhost:3000"]
    assert site.starters == ["Do you ship, or not?", "When are you open?"]
    tag = f'<script async src="http://testserver/widget.js" data-site="{site.pk}"></script>'
    assert html.escape(tag) in page
    listing = text_of(root.get(SITES))
    assert "Help centre" in listing
    assert "<b>Shop" not in page + listing

    visitor_of(site)
    assert "visitor:" not in text_of(root.get("/admin/accounts/user/"))
    text_of(root.post(f"{SITES}{site.pk}/delete/", {"post": "yes"}, follow=True))
    worker.drain()
    assert not User.objects.filter(is_visitor=True).exists()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("origins", "shop.example"),
        ("origins", "https://a.example\0"),
        ("colour", "red;}*{"),
        ("contact_link", "javascript:alert(1)"),
        ("starters", "x" * 121),
        ("name", "TAKEN"),
        ("modes", []),
        ("daily_limit", 2**31),
    ],
)
def test_a_wrong_value_comes_back_beside_its_field(root, field, value):
    SiteFactory(name="Taken")

    form = root.post(f"{SITES}add/", {**FORM, field: value}).context["adminform"].form

    assert set(form.errors) in ({field}, {"__all__"} if field == "name" else {field})
    assert Site.objects.count() == 1


def test_only_staff_who_keep_libraries_publish_one(console):
    site = SiteFactory()
    public, secret = library_of("Public", sites=[site]), library_of("Secret")
    keeper = UserFactory(is_staff=True)
    keeper.user_permissions.set(Permission.objects.filter(codename="view_site"))
    url = f"{SITES}{site.pk}/change/"
    assert site.origins[0] in text_of(signed_in(keeper).get(url))

    keeper.user_permissions.set(Permission.objects.filter(codename="change_site"))
    assert signed_in(keeper).post(url, {**FORM, "libraries": [secret.pk]}).status_code == 302

    assert list(site.libraries.all()) == [public]
    assert console.get(url).status_code == 403

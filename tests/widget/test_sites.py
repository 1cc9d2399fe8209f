import gzip
import io

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from apps.accounts.models import Site
from apps.core.errors import Invalid
from apps.widget import assets
from apps.widget.links import checked_origin, origin_of
from tests.accounts.factories import ORIGIN
from tests.vault.factories import library_of


def run(*arguments):
    output = io.StringIO()
    call_command("site", *arguments, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        (" HTTPS://Shop.Example:443/ ", "https://shop.example"),
        ("http://localhost:3000", "http://localhost:3000"),
        ("http://[::1]:80", "http://[::1]"),
        ("https://faß.example", "https://xn--fa-hia.example"),
    ],
)
def test_an_origin_is_kept_as_browsers_send_it(typed, sent):
    assert checked_origin(typed) == sent


@pytest.mark.parametrize(
    "typed",
    ["*", "null", "https://*.a.example", "https://a.example/b", "https://u@a.example", "file:///"],
)
def test_what_is_no_origin_is_refused(typed):
    with pytest.raises(Invalid, match="is not an origin"):
        checked_origin(typed)


@given(st.text(st.sampled_from("aZ9.:/[]@#?*ß\0\ud800 -"), max_size=12))
def test_any_text_gives_an_origin_that_stays_as_it_is_or_none(text):
    origin = origin_of(f"https://{text}")
    assert not origin or checked_origin(origin) == origin


def test_the_command_changes_only_what_it_is_given(db):
    library = library_of("Help")
    tag = run("Shop", "--origin", ORIGIN, "--library", "help", "--greeting", "Hi", "--off")
    assert run("shop", "--daily-limit", "0", "--mode", "quick") == tag

    site = library.sites.get()
    assert tag == (
        f'<script async src="http://127.0.0.1:8000/widget.js" data-site="{site.pk}"></script>\n'
    )
    assert (site.name, site.greeting, site.is_active) == ("Shop", "Hi", False)
    assert (site.origins, site.daily_limit, site.modes) == ([ORIGIN], 0, ["quick"])
    run("Shop", "--library", "")
    assert not library.sites.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs an origin"),
        (["--origin", ORIGIN, "--library", "Nope"], "no library named 'Nope'"),
        (["--origin", ORIGIN, "--colour", "red"], "colour such as"),
        (["--origin", ORIGIN, "--keep-days", "0"], "keep_days"),
        (["--origin", ORIGIN, "--url", "chat.example"], "'chat.example' is not an origin"),
    ],
)
def test_the_command_names_what_is_wrong_and_saves_nothing(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run("Shop", *arguments)
    assert not Site.objects.exists()


def test_the_sample_page_replaces_nobodys_own(db, tmp_path):
    (tmp_path / "index.html").write_text("Mine")

    with pytest.raises(CommandError, match="left as it is"):
        run("Shop", "--origin", ORIGIN, "--sample-page", str(tmp_path))
    assert (tmp_path / "index.html").read_text() == "Mine"


def test_a_page_loads_little_and_keeps_only_this_releases_files(client):
    loader = client.get("/widget.js", headers={"Accept-Encoding": "gzip"})
    assert len(loader.content) < 3000
    assert gzip.decompress(loader.content) == client.get("/widget.js").content

    assert "immutable" in client.get(f"/widget/{assets.version()}/chat/turn.js")["Cache-Control"]
    assert client.get("/widget/older/chat/turn.js")["Cache-Control"] == "no-store"
    assert client.get("/widget/older/console/console.js").status_code == 404

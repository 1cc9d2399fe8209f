from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.template.loader import render_to_string

from apps.accounts.models import Site
from apps.core.commands import AppCommand
from apps.core.modes import Mode
from apps.core.text import clean, one_line
from apps.vault.models import Library
from apps.widget import links, sites

_TEXTS = {
    "greeting": "the chat's first words",
    "colour": "such as '#0f6b6b'",
    "contact_link": "offered when nothing answers: an https://, mailto: or tel: link",
}
_NUMBERS = ("visitor_limit", "address_limit", "daily_limit", "keep_days")
_FIELDS = (*_TEXTS, *_NUMBERS, "origins", "starters", "modes", "is_active")


class Command(AppCommand):
    help = (
        "Make or update a site for the chat widget, and print its script tag. What is not given "
        "stays as it is. An option that may be repeated replaces the site's whole list."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the title of the chat")
        many = partial(parser.add_argument, action="append")
        many("--origin", dest="origins", metavar="URL", help="of your pages; may be repeated")
        many("--library", dest="libraries", metavar="NAME", help="made public; may be repeated")
        many("--mode", dest="modes", choices=Mode.values, help="may be repeated")
        many("--starter", dest="starters", metavar="QUESTION", help="a button; may be repeated")
        for name, meaning in _TEXTS.items():
            parser.add_argument(_flag(name), metavar="TEXT", help=meaning)
        for name in _NUMBERS:
            meaning = getattr(Site, name).field.help_text
            parser.add_argument(_flag(name), type=int, metavar="N", help=meaning)
        switch = parser.add_mutually_exclusive_group()
        switch.add_argument("--on", dest="is_active", action="store_true", default=None)
        switch.add_argument("--off", dest="is_active", action="store_false", default=None)
        parser.add_argument(
            "--url", default="http://127.0.0.1:8000", help="where browsers reach this server"
        )
        parser.add_argument(
            "--sample-page", type=Path, metavar="FOLDER", help="write an index.html with the tag"
        )

    def handle(self, *, name: str, url: str, sample_page: Path | None, **options: Any) -> None:
        server = links.checked_origin(url)
        site = Site.objects.filter(name__iexact=one_line(clean(name))).first() or Site(name=name)
        for field in _FIELDS:
            if options[field] is not None:
                setattr(site, field, options[field])
        named = options["libraries"]
        sites.save_site(site=site, libraries=named and [_library(each) for each in named if each])
        tag = sites.script_tag(site, server)
        self.stdout.write(tag)
        if sample_page:
            _write_page(sample_page / "index.html", tag)


def _flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"


def _library(name: str) -> Library:
    if library := Library.objects.filter(name__iexact=one_line(clean(name))).first():
        return library
    raise CommandError(f"There is no library named {name!r}. `ingest --library` makes one.")


def _write_page(file: Path, tag: str) -> None:
    page = render_to_string("widget/sample.html", {"tag": tag}).encode()
    try:
        if file.exists() and file.read_bytes() != page:
            raise CommandError(f"The site is saved, but {file} exists and was left as it is.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page)
    except OSError as error:
        message = f"The site is saved, but {file} cannot be written: {error.strerror}."
        raise CommandError(message) from error

"""The index that a process keeps, as the FAQ changes under it."""

import random
from contextlib import suppress

import pytest
from django.utils import timezone

from apps.answercache.faq import fitting, generation, index, services
from apps.answercache.faq.content import Content
from apps.answercache.faq.index import FaqIndex
from apps.answercache.faq.selectors import generated_wordings
from apps.answercache.faq.snapshot import Snapshot
from apps.answercache.faq.wordings import served_wordings
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import FaqEntry, FaqFit, Phrasing, PhrasingKind
from apps.core import sql
from apps.core.errors import Invalid
from apps.core.versions import bump_shared, read_versions
from apps.providers import registry
from apps.providers.query import Query
from tests.answercache.factories import add_wordings, edit, published

pytestmark = pytest.mark.usefixtures("db")

FRAMES = ["How do I {}?", "Where can I {}?", "Is it possible to {}?"]
DEEDS = ["export my notes", "close my account", "share a folder", "change the font"]
QUESTIONS = [frame.format(deed) for frame in FRAMES for deed in DEEDS]


def kept():
    return index.load(read_versions(None).faq, registry.embedder().id)


def afresh():
    wordings = served_wordings(registry.embedder().id)
    return FaqIndex(Snapshot.unstored(wordings, FaqFit.objects.first()), 0.0)


def behaviour(faq):
    queries = map(Query, QUESTIONS)
    return [(faq.match(it), faq.nearest(it, 5), faq.best_similarity(it)) for it in queries]


def change_something(rng):
    stamp, text = Stamp(None, "", timezone.now()), rng.choice(QUESTIONS)
    entry = rng.choice(FaqEntry.objects.order_by("created_at"))
    one, content = {"entry_id": entry.pk, "stamp": stamp}, Content(text, rng.choice(["", *DEEDS]))

    def write_as_a_model():
        if not entry.phrasings.filter(text=text).exists():
            add_wordings(entry, PhrasingKind.GENERATED, [text])

    changes = [
        lambda: services.create_entry(content=content, stamp=stamp),
        lambda: services.update_entry(content=content, **one),
        lambda: services.add_phrasing(text=text, **one),
        lambda: services.add_counter_example(text=text, **one),
        lambda: services.retire_entries(entry_ids=[entry.pk], stamp=stamp),
        lambda: services.restore_entry(**one),
        write_as_a_model,
        lambda: generation.remove(generated_wordings()),
        lambda: Phrasing.objects.filter(text=text).update(embedder="local:another"),
        lambda: FaqFit.objects.all().delete(),
        *[lambda: fitting.refit(now=stamp.now)] * 3,
    ]
    with suppress(Invalid):
        rng.choice(changes)()
    bump_shared("faq")


@pytest.mark.parametrize("seed", range(2))
def test_an_index_that_followed_every_change_matches_as_a_fresh_one_does(seed, settings):
    settings.VERIFIER = ""
    rng = random.Random(seed)
    for question in QUESTIONS[:3]:
        published(question)

    for _ in range(25):
        change_something(rng)
        assert behaviour(kept()) == behaviour(afresh())


def test_an_edit_reads_that_entry_alone_and_not_the_fit(monkeypatch):
    entry, *_ = [published(f"How do I {deed}?", phrasings=[f"Can I {deed}?"]) for deed in DEEDS]
    fitting.refit(now=timezone.now())
    before = kept()
    add_wordings(entry, PhrasingKind.STAFF, ["Where is the export button?"])
    edit(entry)
    read, rows = [], sql.rows
    monkeypatch.setattr(sql, "rows", lambda *given: read.extend(found := rows(*given)) or found)

    after = kept()

    assert after.snapshot.fit is before.snapshot.fit
    assert sum(isinstance(row[-1], bytes) for row in read) == 3
    assert after.match(Query("Where's the export button?"))[-1].entry_id == entry.pk

"""Stored terms had 10⁴ as 104. Those of the documents with such a figure are made again."""

from typing import Any

import numpy as np
from django.db import migrations
from django.db.models import F, Q

from apps.inventory.awareness.facets import make_facets
from apps.language.own_documents.titles import search_name
from apps.language.terms import SMALL_FIGURE
from apps.retrieval.search.indexing import passage_terms, replace_postings


def renew_terms(apps: Any, _: Any) -> None:
    chunks = apps.get_model("vault", "Chunk").objects.only("heading", "text")
    in_text = chunks.filter(Q(text__regex=SMALL_FIGURE) | Q(heading__regex=SMALL_FIGURE))
    affected = apps.get_model("retrieval", "IndexedDocument").objects.filter(
        Q(document__in=in_text.values("document")) | Q(document__title__regex=SMALL_FIGURE)
    )
    for indexed in affected.select_related("document").iterator(100):
        own = list(chunks.filter(document=indexed.document).order_by("position"))
        _renew_postings(apps, indexed, own)
        _renew_facets(apps, indexed.document, own)


def _renew_postings(apps: Any, indexed: Any, chunks: list[Any]) -> None:
    document = indexed.document
    names = (document.title, document.path or document.file_name)
    held = {chunk.pk: passage_terms(*names, chunk.heading, chunk.text) for chunk in chunks}
    replace_postings(indexed=indexed, held=held)
    count = sum(map(len, held.values()))
    totals = apps.get_model("retrieval", "TermIndex").objects.filter(user_id=indexed.user_id)
    totals.update(term_count=F("term_count") + count - indexed.term_count)
    indexed.terms, indexed.term_count = " ".join(set().union(*held.values())), count
    indexed.name = search_name(document.title)
    indexed.save()


def _renew_facets(apps: Any, document: Any, chunks: list[Any]) -> None:
    """Their vectors stay."""
    texts = [f"{chunk.heading}\n{chunk.text}" for chunk in chunks]
    facets = make_facets(document.title, texts, np.ones((len(texts), 1), dtype=np.float32))
    row = apps.get_model("inventory", "DocumentInventory").objects.filter(document=document)
    row.update(facet_sizes=facets.sizes, key_terms=facets.key_terms)


class Migration(migrations.Migration):
    dependencies = [
        ("inventory", "0002_path"),
        ("retrieval", "0001_initial"),
        ("vault", "0004_was_uploaded"),
    ]

    operations = [migrations.RunPython(renew_terms, migrations.RunPython.noop)]

"""Loads a whole file into the FAQ, or none of it."""

from dataclasses import replace

from django.db import transaction

from apps.answercache.citing.services import missing_passage
from apps.answercache.faq import fitting, writing
from apps.answercache.faq.files.planning import Plan, plan_import
from apps.answercache.faq.files.reading import FaqFile
from apps.answercache.faq.selectors import load
from apps.answercache.faq.writing import Edit, Stamp
from apps.answercache.locks import lock_faq
from apps.answercache.models import FaqEntry
from apps.providers.types import ModelError


def preview_import(*, file: FaqFile, replaces: bool) -> Plan:
    plan = plan_import(file, load(FaqEntry.objects.all()), replaces=replaces)
    advice = "Remove some rows." if replaces else "Remove rows, retire entries, or replace the FAQ."
    writing.check_cap(len(plan.live), f"{advice} Nothing was written.")
    return plan


def import_file(*, file: FaqFile, replaces: bool, stamp: Stamp) -> Plan:
    """When this returns, the entries are served and the matcher is fitted to them."""
    expected = preview_import(file=file, replaces=replaces)
    vectors = writing.embed_wordings(edit.content for edit in expected.edits)
    with transaction.atomic():
        lock_faq()
        plan = preview_import(file=file, replaces=replaces)
        writing.retire(plan.retiring, Stamp(stamp.author_id, f"Retired. {stamp.note}", stamp.now))
        writing.write(list(map(_withheld_if_unsourced, plan.edits)), vectors, stamp)
    try:
        fitting.refit(now=stamp.now)
    except ModelError as error:
        warning = f"Only exact wordings are served until the embedder works. {error.message}"
        return replace(plan, warnings=[*plan.warnings, warning])
    return plan


def _withheld_if_unsourced(edit: Edit) -> Edit:
    """It may have been for a library's readers alone."""
    if not edit.lacks_sources:
        return edit
    return replace(edit, content=replace(edit.content, passage_ids=(missing_passage().pk,)))

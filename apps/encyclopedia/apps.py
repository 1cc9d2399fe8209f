from django.apps import AppConfig

from apps.answercache.signals import (
    article_disputed,
    curated_wanted,
    passage_changed,
    text_rejected,
)
from apps.core.signals import export_requested, reembed_requested
from apps.vault import signals as vault


class EncyclopediaConfig(AppConfig):
    name = "apps.encyclopedia"

    def ready(self) -> None:
        from apps.encyclopedia import library_drafts, lookup, receivers, selectors

        article_disputed.connect(receivers.report_article)
        curated_wanted.connect(lookup.canonical_near)
        passage_changed.connect(receivers.check_passage_later)
        text_rejected.connect(receivers.hide_rejected)
        vault.document_deleting.connect(receivers.erase_citing)
        vault.library_documents_gone.connect(library_drafts.erase)
        export_requested.connect(selectors.export)
        reembed_requested.connect(receivers.reembed_entries)

from django.apps import AppConfig

from apps.answercache.signals import article_disputed, curated_wanted, text_rejected
from apps.core.signals import export_requested, reembed_requested
from apps.vault import signals as vault


class EncyclopediaConfig(AppConfig):
    name = "apps.encyclopedia"

    def ready(self) -> None:
        from apps.encyclopedia import lookup, receivers, selectors

        article_disputed.connect(receivers.report_article)
        curated_wanted.connect(lookup.canonical_near)
        text_rejected.connect(receivers.hide_rejected)
        vault.document_deleting.connect(receivers.erase_citing)
        export_requested.connect(selectors.export)
        reembed_requested.connect(receivers.reembed_entries)

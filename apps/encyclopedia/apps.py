from django.apps import AppConfig

from apps.core.signals import export_requested, reembed_requested
from apps.vault import signals as vault


class EncyclopediaConfig(AppConfig):
    name = "apps.encyclopedia"

    def ready(self) -> None:
        from apps.encyclopedia import receivers

        vault.document_changed.connect(receivers.retire_citing)
        vault.document_indexed.connect(receivers.retire_on_topic)
        vault.document_restored.connect(receivers.retire_on_topic)
        vault.document_deleting.connect(receivers.erase_citing)
        export_requested.connect(receivers.export_drafts)
        reembed_requested.connect(receivers.reembed_entries)

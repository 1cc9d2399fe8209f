from django.apps import AppConfig

from apps.core.signals import export_requested
from apps.vault.signals import document_deleting, document_indexed, document_reembedded


class InventoryConfig(AppConfig):
    name = "apps.inventory"

    def ready(self) -> None:
        from apps.inventory import receivers

        document_indexed.connect(receivers.on_document_indexed)
        document_deleting.connect(receivers.on_document_deleting)
        document_reembedded.connect(receivers.on_document_reembedded)
        export_requested.connect(receivers.on_export_requested)

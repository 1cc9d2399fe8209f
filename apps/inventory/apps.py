from django.apps import AppConfig

from apps.core.signals import export_requested
from apps.vault.signals import document_deleting, document_indexed, document_reembedded


class InventoryConfig(AppConfig):
    name = "apps.inventory"

    def ready(self) -> None:
        from apps.inventory import api, receivers

        document_indexed.connect(receivers.add_document)
        document_deleting.connect(receivers.forget_document)
        document_reembedded.connect(receivers.adopt_new_vectors)
        export_requested.connect(api.export)

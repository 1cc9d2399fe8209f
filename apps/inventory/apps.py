from django.apps import AppConfig

from apps.core.signals import export_requested
from apps.vault import signals


class InventoryConfig(AppConfig):
    name = "apps.inventory"

    def ready(self) -> None:
        from apps.inventory import api, digests, receivers

        signals.edition_completed.connect(digests.digest_of)
        signals.document_indexed.connect(receivers.add_document)
        signals.document_deleting.connect(receivers.forget_document)
        signals.document_reembedded.connect(receivers.adopt_new_vectors)
        export_requested.connect(api.export)

from django.apps import AppConfig
from django.db.models.signals import post_delete

from apps.core.signals import export_requested, reembed_requested


class VaultConfig(AppConfig):
    name = "apps.vault"

    def ready(self) -> None:
        from apps.vault import reembedding, selectors, signals, storage
        from apps.vault.libraries import erasing

        # Revisions also go by cascade, when a document is deleted or an account is closed.
        post_delete.connect(storage.erase_file_of, sender=self.get_model("Revision"))
        signals.document_deleting.connect(erasing.on_deleting)
        export_requested.connect(selectors.export)
        reembed_requested.connect(reembedding.reembed_all)

from django.apps import AppConfig

from apps.core import signals as core_signals
from apps.vault import signals as vault_signals


class AnswerCacheConfig(AppConfig):
    name = "apps.answercache"
    verbose_name = "Answers"

    def ready(self) -> None:
        from apps.answercache import receivers
        from apps.answercache.citing import following
        from apps.answercache.invalidation import documents, grounding

        vault_signals.document_changed.connect(documents.on_changed)
        vault_signals.edition_completed.connect(documents.compare)
        vault_signals.document_indexed.connect(documents.on_indexed)
        vault_signals.document_restored.connect(documents.on_restored)
        vault_signals.document_deleting.connect(documents.on_deleting)
        vault_signals.document_indexed.connect(following.on_indexed)
        vault_signals.document_deleting.connect(following.on_deleting)
        vault_signals.library_deleting.connect(following.on_library_deleting)
        vault_signals.library_documents_gone.connect(grounding.erase_library_text)
        core_signals.export_requested.connect(receivers.export)
        core_signals.reembed_requested.connect(receivers.reembed_wordings)

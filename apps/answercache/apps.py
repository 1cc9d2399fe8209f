from django.apps import AppConfig

from apps.core import signals as core_signals
from apps.vault import signals as vault_signals


class AnswerCacheConfig(AppConfig):
    name = "apps.answercache"
    verbose_name = "Answers"

    def ready(self) -> None:
        from apps.answercache import receivers

        vault_signals.document_changed.connect(receivers.on_document_changed)
        vault_signals.document_indexed.connect(receivers.on_document_indexed)
        vault_signals.document_restored.connect(receivers.on_document_restored)
        vault_signals.document_deleting.connect(receivers.on_document_deleting)
        core_signals.export_requested.connect(receivers.on_export_requested)
        core_signals.reembed_requested.connect(receivers.on_reembed_requested)

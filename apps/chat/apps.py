from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "apps.chat"

    def ready(self) -> None:
        from apps.chat import receivers
        from apps.core.signals import reembed_requested
        from apps.vault.signals import document_changed, document_deleting

        document_changed.connect(receivers.on_document_changed)
        document_deleting.connect(receivers.on_document_deleting)
        reembed_requested.connect(receivers.on_reembed_requested)

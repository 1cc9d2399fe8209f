from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "apps.chat"

    def ready(self) -> None:
        from apps.chat import knowledge
        from apps.chat.conversations import services
        from apps.core.signals import reembed_requested
        from apps.vault.signals import document_changed, document_deleting

        document_changed.connect(services.mark_stale)
        document_deleting.connect(services.erase_excerpts)
        reembed_requested.connect(knowledge.reembed_notes)

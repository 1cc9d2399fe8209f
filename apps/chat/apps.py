from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "apps.chat"

    def ready(self) -> None:
        from apps.answercache.signals import library_digest_wanted
        from apps.chat import knowledge
        from apps.chat.conversations import library_sources, services
        from apps.core.signals import reembed_requested
        from apps.retrieval.research import libraries
        from apps.vault.signals import document_changed, document_deleting, library_documents_gone

        document_changed.connect(services.mark_stale)
        document_deleting.connect(services.erase_excerpts)
        library_documents_gone.connect(library_sources.erase_gone)
        library_digest_wanted.connect(libraries.digest_for)
        reembed_requested.connect(knowledge.reembed_notes)

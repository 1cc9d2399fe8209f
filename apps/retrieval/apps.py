from django.apps import AppConfig


class RetrievalConfig(AppConfig):
    name = "apps.retrieval"

    def ready(self) -> None:
        from apps.core.signals import export_requested
        from apps.retrieval import receivers
        from apps.retrieval.search import indexing
        from apps.vault import signals

        signals.slice_indexed.connect(indexing.add_slice)
        signals.document_indexed.connect(receivers.index_document)
        signals.document_changed.connect(receivers.forget_document)
        signals.document_deleting.connect(receivers.drop_document)
        export_requested.connect(receivers.export_memory)

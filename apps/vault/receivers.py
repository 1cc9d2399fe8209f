from typing import Any

from apps.vault import reembedding, selectors, storage
from apps.vault.models import Revision


def erase_file(instance: Revision, **kwargs: Any) -> None:
    storage.erase_after_commit(str(instance.file))


def export_documents(user_id: int, **kwargs: Any) -> dict[str, Any]:
    return {"documents": selectors.export(user_id)}


def reembed_chunks(progress: reembedding.Progress, **kwargs: Any) -> None:
    reembedding.reembed_all(progress=progress)

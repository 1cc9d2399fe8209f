"""An FAQ that is not stored, to see what it would serve."""

from collections.abc import Mapping
from uuid import UUID

from django.conf import settings

from apps.answercache.faq import fitting
from apps.answercache.faq.content import Content
from apps.answercache.faq.index import FaqIndex
from apps.answercache.faq.snapshot import Snapshot
from apps.answercache.faq.wordings import Wording, served_wordings
from apps.answercache.faq.writing import embed_wordings
from apps.answercache.models import FaqEntry
from apps.answercache.quality import audit
from apps.language.normalize import question_hash
from apps.providers import registry
from apps.providers.types import ModelError


def index_of(contents: Mapping[UUID, Content]) -> FaqIndex:
    """As it would be once fitted. It embeds and fits, so call it outside a transaction."""
    served = {entry_id: content for entry_id, content in contents.items() if content.answer}
    vectors = embed_wordings(served.values())
    wordings = [
        Wording(str(entry_id), text, question_hash(text), is_counter, vectors.get(text))
        for entry_id, content in served.items()
        for is_counter, texts in ((False, content.wordings), (True, content.counter_examples))
        for text in texts
    ]
    embedder_id = registry.embedder().id
    wordings += _generated(served, {each.hash for each in wordings}, embedder_id)
    texts = {str(entry_id): content.answer for entry_id, content in served.items()}
    try:
        fit = fitting.fit_of(wordings, texts, embedder_id, settings.ERROR_BUDGET)
    except ModelError:
        fit = None
    return FaqIndex(Snapshot.unstored(wordings, fit), audit.strictness())


def _generated(served: Mapping[UUID, Content], taken: set[str], embedder_id: str) -> list[Wording]:
    """What a model wrote stays for as long as its entry's question and answer do."""
    stored = FaqEntry.objects.served().values_list("pk", "question_text", "answer_text")
    wanted = {(pk, content.question, content.answer) for pk, content in served.items()}
    kept = {str(row[0]) for row in wanted.intersection(stored)}
    wordings = (each for each in served_wordings(embedder_id) if each.is_generated)
    return [each for each in wordings if each.entry_id in kept and each.hash not in taken]

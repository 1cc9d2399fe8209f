"""An FAQ that is not stored, to see what it would serve."""

from collections.abc import Mapping
from uuid import UUID

from django.conf import settings

from apps.answercache.faq import fitting
from apps.answercache.faq.content import Content
from apps.answercache.faq.index import FaqIndex, Wording
from apps.answercache.faq.writing import embed_wordings
from apps.answercache.quality import audit
from apps.language.normalize import question_hash
from apps.providers import registry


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
    fit = fitting.fit_of(wordings, registry.embedder().id, settings.ERROR_BUDGET)
    return FaqIndex(wordings, fit, audit.strictness())

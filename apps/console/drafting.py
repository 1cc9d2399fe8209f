"""A fresh answer for a curator to edit. No user's vault, profile or history goes into it."""

from django.conf import settings

from apps.chat.knowledge import notes_for
from apps.core import prompts
from apps.core.errors import Conflict
from apps.core.text import clean_question
from apps.core.versions import read_versions
from apps.providers import registry
from apps.providers.query import Query
from apps.providers.run import Run
from apps.providers.types import ChatRequest, Message, ModelError, Stop

_MOST_NOTES = 5


def draft_answer(question: str) -> str:
    question = clean_question(question, limit=settings.MAX_QUESTION_CHARS)
    model = registry.main_model()
    if model is None:
        raise Conflict("No model is set. Set DEPTHAWARE_MODEL, or write the answer yourself.")
    notes = notes_for(Query(question), read_versions(None))[:_MOST_NOTES]
    request = ChatRequest(
        system=prompts.render(
            "console/draft_answer", assistant=settings.ASSISTANT_NAME, notes=notes
        ),
        messages=[Message("user", prompts.render("console/draft_question", question=question))],
    )
    reply = model.complete(request, Run())
    if reply.stop is not Stop.COMPLETE or not reply.text.strip():
        raise ModelError("The model refused or did not finish. Try again, or write it yourself.")
    return reply.text.strip()

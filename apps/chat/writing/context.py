"""What a model is told. A document's text reaches it only as the findings of research."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from apps.chat import knowledge
from apps.chat.models import KnowledgeNote
from apps.chat.question import Question
from apps.core import prompts
from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.inventory.awareness.scan import RelevantDocument
from apps.inventory.overview import overview
from apps.providers.types import ChatRequest, Message
from apps.retrieval.types import Research

_MOST_TITLES = 3
_MOST_TOPICS = 6
_TITLE_CHARS = 80
_SHORTEST_USEFUL_TOKENS = 12
_TAG_TOKENS = 10


@dataclass(frozen=True)
class Context:
    request: ChatRequest
    source_ids: set[UUID]
    # Whether anything of this user's, besides the question, is in it.
    is_private: bool


class _Budget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def take(self, text: str, *, share: float = 1.0) -> str:
        allowed = int(self.left * share) - _TAG_TOKENS
        kept = truncate_to_tokens(text, allowed) if allowed >= _SHORTEST_USEFUL_TOKENS else ""
        self.left -= estimate_tokens(kept) + _TAG_TOKENS if kept else 0
        return kept


def build(
    question: Question, related: Sequence[RelevantDocument], findings: Research | None
) -> Context:
    """Identity, profile, vault and notes share one token budget."""
    request, budget = question.request, _Budget(settings.CONTEXT_TOKENS)
    notes = knowledge.notes_for(question.key.query, question.versions)
    own = [note for note in notes if note.kind == KnowledgeNote.Kind.IDENTITY]
    identity = [budget.take(note.body, share=0.4) for note in own]
    profile = budget.take(request.user.profile_summary, share=0.4)
    # Only related titles: each becomes a source, so its next edit invalidates the answer.
    documents = related[:_MOST_TITLES]
    inventory = budget.take(_inventory_view(question, documents), share=0.5)
    background = [budget.take(f"{note.title}: {note.body}") for note in notes if note not in own]
    system = prompts.render(
        "chat/system",
        name=settings.ASSISTANT_NAME,
        identity=[line for line in identity if line],
        notes=[line for line in background if line],
        profile=profile,
        inventory=inventory,
        domain=question.domain,
        instructions=request.instructions,
    )
    history = question.history
    messages = [*history.messages(), Message("user", _last_message(question, findings))]
    return Context(
        ChatRequest(
            system=system,
            messages=messages,
            max_tokens=request.max_tokens,
            json_schema=request.json_schema,
        ),
        source_ids={document.id for document in documents if inventory} | history.source_ids,
        is_private=bool(profile or inventory or request.instructions or history.pairs),
    )


def _last_message(question: Question, findings: Research | None) -> str:
    """A follow-up is read in its conversation, as written; a yes stands for its question."""
    text = question.text if question.has_consent else question.request.message
    if findings is None:
        return text
    values = {"summary": findings.summary, "sources": findings.cited, "question": text}
    return prompts.render("chat/grounded", **values)


def _inventory_view(question: Question, documents: Sequence[RelevantDocument]) -> str:
    # A deliberation on a general question stays free of the vault, so its draft can be shared.
    if question.mode.deliberates and not documents:
        return ""
    vault = overview(user_id=question.user_id, versions=question.versions)
    if not vault.document_count:
        return ""
    parts = {
        "Documents": str(vault.document_count),
        "Related titles": "; ".join(document.title[:_TITLE_CHARS] for document in documents),
        "Topics": "; ".join(vault.topics[:_MOST_TOPICS]),
    }
    return " ".join(f"{label}: {value}." for label, value in parts.items() if value)

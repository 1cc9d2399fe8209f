"""Layer 1: what every prompt knows, within a token budget. It holds no text of any document."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from apps.chat import knowledge
from apps.chat.exchange import Exchange
from apps.chat.models import KnowledgeNote
from apps.core import prompts
from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.inventory.awareness import RelevantDocument
from apps.inventory.overview import overview

_MOST_TITLES = 3
_MOST_TOPICS = 6
_TITLE_CHARS = 80
_SHORTEST_USEFUL_TOKENS = 12
_TAG_TOKENS = 10


@dataclass(frozen=True)
class Context:
    system: str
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


def build(exchange: Exchange) -> Context:
    request, budget = exchange.request, _Budget(settings.CONTEXT_TOKENS)
    notes = knowledge.notes_for(exchange.key.query, exchange.versions)
    own = [note for note in notes if note.kind == KnowledgeNote.Kind.IDENTITY]
    identity = [budget.take(note.body, share=0.4) for note in own]
    profile = budget.take(request.user.profile_summary, share=0.4)
    documents = _named_documents(exchange)
    inventory = budget.take(_inventory_view(exchange, documents), share=0.5)
    background = [budget.take(f"{note.title}: {note.body}") for note in notes if note not in own]
    system = prompts.render(
        "chat/system",
        name=settings.ASSISTANT_NAME,
        identity=[line for line in identity if line],
        notes=[line for line in background if line],
        profile=profile,
        inventory=inventory,
        domain=exchange.turn.domain,
        instructions=request.instructions,
    )
    is_private = bool(profile or inventory or request.instructions)
    return Context(system, {document.id for document in documents if inventory}, is_private)


def _named_documents(exchange: Exchange) -> list[RelevantDocument]:
    """Only related titles: each becomes a source, so its next edit invalidates the answer."""
    return list(exchange.decision.documents[:_MOST_TITLES])


def _inventory_view(exchange: Exchange, documents: list[RelevantDocument]) -> str:
    # A deliberation on a general question stays free of the vault, so its draft can be shared.
    if exchange.mode.deliberates and not documents:
        return ""
    vault = overview(user_id=exchange.user_id, versions=exchange.versions)
    if not vault.document_count:
        return ""
    parts = {
        "Documents": str(vault.document_count),
        "Related titles": "; ".join(document.title[:_TITLE_CHARS] for document in documents),
        "Topics": "; ".join(vault.topics[:_MOST_TOPICS]),
    }
    return " ".join(f"{label}: {value}." for label, value in parts.items() if value)

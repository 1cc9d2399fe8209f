"""What a model is told. A document's text reaches it only as `Grounds`."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from apps.answercache.lookup.curated import Curated
from apps.chat import knowledge
from apps.chat.conversations.history import History, recalled
from apps.chat.models import KnowledgeNote
from apps.chat.question import Question
from apps.chat.writing import notices
from apps.chat.writing.grounds import Grounds
from apps.chat.writing.parts import Basis, Part, PromptBuilder
from apps.core.text import estimate_tokens, truncate_to_tokens
from apps.inventory.awareness.scan import RelevantDocument
from apps.inventory.overview import overview
from apps.providers.types import ChatRequest, Message
from apps.vault.libraries.access import LibrarySources

_MOST_TITLES = 3
_MOST_TOPICS = 6
_TITLE_CHARS = 80
_SHORTEST_USEFUL_TOKENS = 12
_TAG_TOKENS = 10
# The line that follows the vault's overview in the prompt.
_CAUTION_TOKENS = 20


@dataclass(frozen=True)
class Context:
    request: ChatRequest
    bases: frozenset[Basis]
    source_ids: frozenset[UUID]
    library_sources: LibrarySources


class _Budget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def take(self, text: str, *, share: float = 1.0) -> str:
        allowed = int(self.left * share) - _TAG_TOKENS
        kept = truncate_to_tokens(text, allowed) if allowed >= _SHORTEST_USEFUL_TOKENS else ""
        self.left -= estimate_tokens(kept) + _TAG_TOKENS if kept else 0
        return kept


def build(
    question: Question,
    related: Sequence[RelevantDocument],
    grounds: Grounds,
    curated: Sequence[Curated] = (),
) -> Context:
    prompt, history = PromptBuilder(), question.history
    asked, basis = question.request, Basis.HISTORY if history.is_only_text else Basis.NOTHING
    system, system_tail = _system(prompt, question, related, curated)
    images = prompt.use(Part(asked.images, Basis.NOTHING))
    request = ChatRequest(
        system=system,
        system_tail=system_tail,
        messages=[
            *prompt.use(
                Part(history.messages(), basis, history.source_ids, history.library_sources)
            ),
            Message("user", _last_message(prompt, question, grounds), images=images),
        ],
        max_tokens=asked.max_tokens,
        stop=asked.stop,
        json_schema=asked.json_schema,
    )
    prompt.use(Part(asked.tools.offered, Basis.PRIVATE_KEY))
    prompt.use(Part(asked.tools.steps, Basis.NOTHING))
    calling = [question.calling_turn.id] if question.calling_turn else []
    quoted = History(recalled(question.user_id, [*asked.referenced, *calling]))
    prompt.use(Part(quoted.pairs, basis, quoted.source_ids, quoted.library_sources))
    prompt.use(Part(asked.stop, Basis.PRIVATE_KEY))
    request = asked.tools.added_to(request)
    return Context(
        request, frozenset(prompt.bases), frozenset(prompt.source_ids), prompt.library_sources
    )


def _system(
    prompt: PromptBuilder,
    question: Question,
    related: Sequence[RelevantDocument],
    curated: Sequence[Curated],
) -> tuple[str, str]:
    """What stays the same from question to question, which vendors can cache, and the rest.

    Identity, vault and notes share one token budget. The profile has a limit of its own.
    """
    request, budget = question.request, _Budget(settings.CONTEXT_TOKENS)
    notes = knowledge.notes_for(question.key.query, question.versions)
    own = [note for note in notes if note.kind == KnowledgeNote.Kind.IDENTITY]
    identity = [budget.take(note.body, share=0.4) for note in own]
    inventory = _inventory(question, related, budget)
    background = [budget.take(f"{note.title}: {note.body}") for note in notes if note not in own]
    cited = {document: chunk for it in curated for document, chunk in it.library_sources.items()}
    stable = prompt.render(
        "chat/system",
        name=Part(settings.ASSISTANT_NAME, Basis.KEY),
        identity=Part([line for line in identity if line], Basis.KEY),
        domain=Part(question.domain, Basis.KEY),
        profile=Part(request.user.profile_summary, Basis.PRIVATE_KEY),
        instructions=Part(request.instructions, Basis.PRIVATE_KEY),
        refusal=Part(notices.no_answer() if settings.CURATED_ONLY else "", Basis.KEY),
    )
    return stable, prompt.render(
        "chat/system_tail",
        notes=Part([line for line in background if line], Basis.KEY),
        curated=Part(_within_budget(curated), Basis.CURATED, library_sources=cited),
        inventory=inventory,
    )


def _within_budget(entries: Sequence[Curated]) -> list[dict[str, str]]:
    """Each may take half of what is left, so a long answer cannot crowd out the next."""
    budget, shown = _Budget(settings.CURATED_TOKENS), []
    for entry in entries:
        question = budget.take(entry.question, share=0.2)
        answer = budget.take(entry.answer, share=1 if entry is entries[-1] else 0.5)
        if question and answer:
            mark = "" if answer == entry.answer else " [the rest is left out]"
            shown.append({"question": question, "answer": answer + mark})
    return shown


def _inventory(
    question: Question, related: Sequence[RelevantDocument], budget: _Budget
) -> Part[str]:
    """Only related titles, since each becomes a source; and the whole only if it is asked about."""
    named, basis = related[:_MOST_TITLES], Basis.DOCUMENTS
    facts = {"Related titles": "; ".join(document.title[:_TITLE_CHARS] for document in named)}
    if question.is_about_whole_vault(related):
        vault = overview(user_id=question.user_id, versions=question.versions)
        basis = Basis.WHOLE_VAULT
        facts["Documents"] = str(vault.document_count)
        facts["Topics"] = "; ".join(vault.topics[:_MOST_TOPICS])
    view = " ".join(f"{label}: {value}." for label, value in facts.items() if value)
    budget.left -= _CAUTION_TOKENS if view else 0
    return Part(budget.take(view, share=0.5), basis, [document.id for document in named])


def _last_message(prompt: PromptBuilder, question: Question, grounds: Grounds) -> str:
    asked = Part(question.wording, Basis.KEY)
    if question.correction:
        objection = Part(question.correction, Basis.NOTHING)
        asked = Part(prompt.render("chat/correction", question=asked, said=objection), Basis.KEY)
    if attachment := prompt.use(Part(question.request.attachment, Basis.PRIVATE_KEY)):
        asked = Part(f"{attachment}\n\n{prompt.use(asked)}", Basis.KEY)
    if not grounds:
        return prompt.use(asked)
    own, shared = grounds.own, grounds.shared
    return prompt.render(
        "chat/grounded",
        own=Part([own] if own else [], Basis.DOCUMENTS, own.document_ids if own else ()),
        shared=Part([shared] if shared else [], Basis.LIBRARY, (), grounds.library_sources),
        question=asked,
    )

"""Answers "What documents do I have on X?" from the inventory, with no search."""

from dataclasses import dataclass
from datetime import datetime

from apps.core.versions import Versions
from apps.inventory.awareness.catalogue import Catalogue, catalogue_of
from apps.inventory.awareness.scan import MAX_DOCUMENTS, RelevantDocument, documents_on
from apps.inventory.awareness.segments import Card
from apps.language.own_documents.listing import requested_topic
from apps.providers.query import Query

_SHOWN_TAGS = 4


@dataclass(frozen=True)
class Listing:
    text: str
    documents: list[RelevantDocument]


def answer_listing(*, user_id: int, query: Query, versions: Versions) -> Listing | None:
    """Gives titles, dates and tags. No summary: the answer joins a history that models read."""
    topic = requested_topic(query.text)
    if topic is None:
        return None
    catalogue = catalogue_of(user_id, versions, query.embedder.id)
    if not catalogue.cards:
        return Listing("Your vault has no indexed documents yet.", [])
    if not topic:
        return _everything(catalogue)
    documents = documents_on(catalogue, Query(topic)) or _holding_every_term(catalogue, topic)
    if not documents:
        return Listing(f"None of your documents seems to be about “{topic}”.", [])
    return _listing(f"You have {count_of(documents)} on “{topic}”:", documents)


def count_of(documents: list[RelevantDocument]) -> str:
    """A scan stops at a limit, so a full result may not be all there is."""
    return f"{'at least ' if len(documents) >= MAX_DOCUMENTS else ''}{counted(len(documents))}"


def long_date(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _everything(catalogue: Catalogue) -> Listing:
    total = len(catalogue.cards)
    ending = f". The latest {MAX_DOCUMENTS} are:" if total > MAX_DOCUMENTS else ":"
    return _listing(f"You have {counted(total)}{ending}", _latest(catalogue.cards))


def _holding_every_term(catalogue: Catalogue, topic: str) -> list[RelevantDocument]:
    """A passing mention is too little for an offer, but should not be denied when asked for."""
    evidence = catalogue.evidence(topic)
    matched = catalogue.best_by_document(evidence.matched)
    pairs = zip(catalogue.cards, matched.tolist(), strict=True)
    return _latest([card for card, weight in pairs if weight > 0.999 * evidence.asked])


def _latest(cards: list[Card]) -> list[RelevantDocument]:
    return [RelevantDocument(**vars(card), score=1.0) for card in cards[::-1][:MAX_DOCUMENTS]]


def counted(number: int) -> str:
    return "1 document" if number == 1 else f"{number:,} documents"


def _listing(heading: str, documents: list[RelevantDocument]) -> Listing:
    lines = (line_of(document, long_date(document.uploaded_at)) for document in documents)
    return Listing("\n".join([heading, "", *lines]), documents)


def line_of(document: RelevantDocument, when: str) -> str:
    facts = ", ".join(filter(None, [document.path, when]))
    tags = ", ".join(document.tags[:_SHOWN_TAGS])
    return f"- “{document.title}” ({facts}){f': {tags}' if tags else ''}"

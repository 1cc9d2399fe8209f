"""Answers "What documents do I have on X?" from the inventory, with no search."""

import re
from dataclasses import dataclass
from datetime import datetime

from apps.core.normalize import normalize
from apps.core.versions import Versions
from apps.inventory.awareness import MAX_DOCUMENTS, RelevantDocument, documents_on
from apps.inventory.catalogue import Catalogue, catalogue_of
from apps.inventory.shelves import Card
from apps.providers.query import Query

_MAX_REQUEST_CHARS = 300
_SHOWN_TAGS = 4

_FILES = r"(?:documents?|docs?|files?|pdfs?|uploads)"
_THINGS = rf"(?:{_FILES}|notes)"
_VAULT = r"(?:my|our|the) (?:knowledge )?vault"
_OPENINGS = (
    rf"(?:what|which|how many) {_THINGS} (?:do (?:i|we) have|have (?:i|we)(?: got| uploaded)?"
    rf"|did (?:i|we) upload|are(?: there)?(?= in {_VAULT}))",
    rf"(?:do (?:i|we) have|have (?:i|we) (?:got|uploaded)) (?:any |an? )?{_THINGS}",
    rf"(?:are there any|is there an?) {_THINGS}(?= in {_VAULT})",
    rf"which of (?:my|our) {_THINGS}(?: are| is)?",
    rf"list (?:all )?(?:of )?(?:(?:my|our) {_THINGS}|the {_THINGS} (?:i|we) have)",
    rf"show (?:me )?(?:all )?(?:of )?(?:my|our) {_FILES}",
    rf"list (?:all )?(?:the )?{_FILES}(?= (?:on|about|in {_VAULT})\b|$)",
    r"what (?:have (?:i|we) uploaded|did (?:i|we) upload)",
    r"(?:do (?:i|we) have anything|what do (?:i|we) have)(?= about )",
    rf"what(?:'s| is| do (?:i|we) have)(?= in {_VAULT})",
)
_ABOUT = (
    r"(?:that |which )?(?:are )?(?:on|about|regarding|concerning|for|relat(?:ed?|ing) to"
    r"|mention(?:s|ing)?|cover(?:s|ing)?|discuss(?:es|ing)?|deal(?:s|ing)? with|talks? about)"
)
_REQUEST = re.compile(
    rf"(?:(?:can|could) you )?(?:tell me |show me )?(?:{'|'.join(_OPENINGS)})"
    rf"(?: in {_VAULT})?(?: so far)?(?: {_ABOUT} (?P<topic>[^?]+?))?(?: in {_VAULT})?(?:,? please)?"
)
_SECOND_QUESTION = re.compile(
    r"\b(?:and|then) (?:what|how|why|when|who|summari[sz]e|tell|explain)\b"
)


@dataclass(frozen=True)
class Listing:
    text: str
    documents: list[RelevantDocument]


def is_listing_request(question: str) -> bool:
    return requested_topic(question) is not None


def requested_topic(question: str) -> str | None:
    """Empty when every document is asked for, and None when no list is."""
    if len(question) > _MAX_REQUEST_CHARS:
        return None
    text = normalize(question)
    request = _REQUEST.fullmatch(text)
    return (request["topic"] or "") if request and not _SECOND_QUESTION.search(text) else None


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
    return f"{'at least ' if len(documents) >= MAX_DOCUMENTS else ''}{_counted(len(documents))}"


def long_date(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _everything(catalogue: Catalogue) -> Listing:
    total = len(catalogue.cards)
    ending = f". The latest {MAX_DOCUMENTS} are:" if total > MAX_DOCUMENTS else ":"
    return _listing(f"You have {_counted(total)}{ending}", _latest(catalogue.cards))


def _holding_every_term(catalogue: Catalogue, topic: str) -> list[RelevantDocument]:
    """A passing mention is too little for an offer, but should not be denied when asked for."""
    evidence = catalogue.evidence(topic)
    matched = catalogue.best_by_document(evidence.matched)
    pairs = zip(catalogue.cards, matched.tolist(), strict=True)
    return _latest([card for card, weight in pairs if weight > 0.999 * evidence.asked])


def _latest(cards: list[Card]) -> list[RelevantDocument]:
    return [RelevantDocument(**vars(card), score=1.0) for card in cards[::-1][:MAX_DOCUMENTS]]


def _counted(number: int) -> str:
    return "1 document" if number == 1 else f"{number:,} documents"


def _listing(heading: str, documents: list[RelevantDocument]) -> Listing:
    return Listing("\n".join([heading, "", *map(_line, documents)]), documents)


def _line(document: RelevantDocument) -> str:
    tags = ", ".join(document.tags[:_SHOWN_TAGS])
    return f"- “{document.title}” ({long_date(document.uploaded_at)}){f': {tags}' if tags else ''}"

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from apps.answercache.types import Key
from apps.chat.conversations.history import History
from apps.chat.models import Turn
from apps.chat.outset import Outset
from apps.chat.request import AskRequest, CachePolicy
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.language.own_documents.consent import asks_for_own_documents
from apps.language.own_documents.subject import spans_the_vault
from apps.language.turns.novelty import asks_for_something_new
from apps.language.turns.time_relative import is_time_relative
from apps.providers.query import Query


@dataclass(frozen=True, kw_only=True)
class Question:
    """What a request asks. A yes, a correction or a follow-up asks more than its message says."""

    request: AskRequest
    # The id of the turn, and so of the answer.
    id: UUID
    conversation_id: UUID
    starts_conversation: bool
    history: History
    now: datetime
    # Read before anything else, so that a later change of the vault always shows as one.
    outset: Outset

    text: str
    mode: Mode
    domain: str
    cache: CachePolicy
    is_follow_up: bool = False
    # The fast model has put a follow-up into words that stand alone.
    is_rewritten: bool = False
    has_consent: bool = False
    accepted_offer_id: UUID | None = None
    # All that the consent covers. Empty if the question or the mode grants the whole vault.
    within: Sequence[UUID] = ()
    # Its consent is that of the answer which it replaces.
    reads_again: bool = False
    # The cache entries that its answer takes the place of.
    replaces: frozenset[UUID] = frozenset()
    # What the user said against the answer before.
    correction: str = ""
    # The FAQ entry that the user says it means.
    chosen_entry_id: UUID | None = None
    # The turn whose tool calls the request answers.
    calling_turn: Turn | None = None
    # The whole reply to a message that asks nothing, such as the no to an offer.
    acknowledgement: str = ""

    @property
    def user_id(self) -> int:
        return self.request.user.pk

    @property
    def versions(self) -> Versions:
        return self.outset.versions

    @property
    def accepts_offer(self) -> bool:
        return self.has_consent and not self.reads_again

    @property
    def leans_on_history(self) -> bool:
        """A follow-up that nobody rewrote is still about what was asked before it."""
        return self.is_follow_up and not (self.is_rewritten or self.correction)

    @property
    def wording(self) -> str:
        """A follow-up is read in its conversation, as written; a yes stands for its question."""
        return self.text if self.has_consent or self.correction else self.request.message

    @property
    def query_in_context(self) -> Query:
        previous = self.history.previous
        if previous and self.leans_on_history:
            return Query(f"{previous.question} {self.text}")
        return self.key.query

    @cached_property
    def key(self) -> Key:
        as_sent = self.outset.query
        return Key(
            user_id=self.user_id,
            query=as_sent if self.text == as_sent.text else Query(self.text),
            mode=self.mode,
            fingerprint=self.request.fingerprint(self.versions, domain=self.domain),
            versions=self.versions,
            history=self.history.digest(),
            holds_from=self.history.holds_from(self.text),
            readable=self.outset.libraries,
        )

    @cached_property
    def wants_own_documents(self) -> bool:
        chose = bool(self.request.document_ids)
        is_asked = asks_for_own_documents(self.text) and not self.may_mean_other_files
        return self.has_consent or chose or is_asked

    @property
    def may_mean_other_files(self) -> bool:
        """Then "my file" is the attached one or, with no vault, one that a tool can read.

        A visitor can have no vault, and means files on the site.
        """
        request = self.request
        has_only_tools = request.tools.offered and not self.versions.vault
        return bool(
            request.attachment or request.images or has_only_tools or request.user.is_visitor
        )

    @cached_property
    def may_store(self) -> bool:
        varies = is_time_relative(self.text) or asks_for_something_new(self.text)
        return self.cache is not CachePolicy.OFF and not (self.is_follow_up or varies)

    def is_about_whole_vault(self, related: Sized) -> bool:
        is_asked = asks_for_own_documents(self.text) and self.wants_own_documents
        if self.request.document_ids or not is_asked:
            return False
        return not related or spans_the_vault(self.text)

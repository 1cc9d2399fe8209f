from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from apps.answercache.types import Key
from apps.chat.conversations.history import History
from apps.chat.request import AskRequest, CachePolicy
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.language.own_documents.consent import asks_for_own_documents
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
    versions: Versions

    text: str
    mode: Mode
    domain: str
    cache: CachePolicy
    is_follow_up: bool = False
    has_consent: bool = False
    # The whole reply to a message that asks nothing, such as the no to an offer.
    acknowledgement: str = ""

    @property
    def user_id(self) -> int:
        return self.request.user.pk

    @cached_property
    def key(self) -> Key:
        fingerprint = self.request.fingerprint(self.versions, domain=self.domain)
        return Key(self.user_id, Query(self.text), self.mode, fingerprint, self.versions)

    @cached_property
    def wants_own_documents(self) -> bool:
        chose = bool(self.request.document_ids)
        return self.has_consent or chose or asks_for_own_documents(self.text)

    @cached_property
    def may_store(self) -> bool:
        is_lasting = not (self.is_follow_up or is_time_relative(self.text))
        return self.cache is not CachePolicy.OFF and is_lasting

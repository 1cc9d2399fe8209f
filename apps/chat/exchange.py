"""The state of one question on its way through the pipeline."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from apps.answercache.matching.volatility import is_time_relative
from apps.answercache.types import Key, Options
from apps.chat.history import History
from apps.chat.models import KnowledgeSource, Tier, Turn
from apps.chat.request import AskRequest, CachePolicy
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.encyclopedia.integrity import Integrity
from apps.escalation import decisions
from apps.escalation.decisions import Action, Decision
from apps.escalation.rules import asks_for_own_documents
from apps.providers.query import Query
from apps.providers.run import Run
from apps.providers.types import Stop


@dataclass
class Exchange:
    request: AskRequest
    run: Run
    now: datetime
    # Read before anything else, so that a later change of the vault always shows as one.
    versions: Versions
    history: History
    turn: Turn
    has_consent: bool = False

    @property
    def user_id(self) -> int:
        return self.turn.user_id

    @property
    def mode(self) -> Mode:
        return Mode(self.turn.mode)

    @cached_property
    def key(self) -> Key:
        fingerprint = self.request.fingerprint(self.versions)
        return Key(self.user_id, Query(self.turn.question), self.mode, fingerprint, self.versions)

    @cached_property
    def wants_own_documents(self) -> bool:
        chose = bool(self.request.document_ids)
        return self.has_consent or chose or asks_for_own_documents(self.turn.question)

    @cached_property
    def lookup_options(self) -> Options:
        may_use_cache = self.request.cache is CachePolicy.USE
        # A follow-up that nobody rewrote means nothing outside its conversation.
        is_understood = not self.turn.is_follow_up or self.turn.question != self.turn.message
        is_general = not self.wants_own_documents and self.request.json_schema is None
        return Options(
            include_global=may_use_cache and is_understood and is_general,
            include_own=may_use_cache and not self.turn.is_follow_up,
        )

    @cached_property
    def may_store(self) -> bool:
        if self.request.cache is CachePolicy.OFF or self.turn.is_follow_up:
            return False
        return not is_time_relative(self.turn.question)

    @cached_property
    def decision(self) -> Decision:
        decision = decisions.decide(
            user_id=self.user_id,
            query=self.key.query,
            mode=self.mode,
            versions=self.versions,
            document_ids=self.request.document_ids,
            now=self.now,
        )
        self.run.note(
            "escalation",
            rule=decision.reason,
            action=decision.action,
            documents=len(decision.documents),
            consent=self.has_consent,
        )
        return decision

    @property
    def reads_vault(self) -> bool:
        """The one gate in front of the text of the user's documents."""
        if self.mode is Mode.QUICK:
            return False
        return self.has_consent or self.decision.action is Action.READ


@dataclass
class Outcome:
    """An answer and where it came from."""

    text: str
    source: KnowledgeSource = KnowledgeSource.REASONING
    tier: Tier = Tier.COMPUTED
    citations: list[dict[str, Any]] = field(default_factory=list)
    # Every document whose title, summary or text went into it.
    source_ids: set[UUID] = field(default_factory=set)
    # False for an acknowledgement or a list of documents.
    is_an_answer: bool = True
    is_from_vault: bool = False
    searched_now: bool = False
    found_nothing: bool = False
    is_uncited: bool = False
    is_reusable: bool = False
    is_private: bool = True
    is_curated: bool = False
    needs_review: bool = False
    stop: Stop = Stop.COMPLETE
    integrity: Integrity | None = None
    similarity: float | None = None
    relevant_documents: int = 0
    documents_indexing: int = 0
    tokens_saved: int = 0

    @property
    def missed_documents(self) -> bool:
        return self.searched_now and self.documents_indexing > 0

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings

from apps.accounts.models import User
from apps.core import prompts
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.providers.types import Message


class CachePolicy(StrEnum):
    USE = "use"
    REFRESH = "refresh"
    OFF = "off"


@dataclass(frozen=True)
class AskRequest:
    user: User
    message: str
    mode: Mode = Mode.THOUGHTFUL
    conversation_id: UUID | None = None
    document_ids: Sequence[UUID] = ()
    domain: str = ""
    cache: CachePolicy = CachePolicy.USE
    # Set when the message is the acceptance of this offer, whatever it says.
    offer_id: UUID | None = None
    # A later request with the same key gets this one's answer.
    replay_key: str = ""
    # For clients that keep the conversation and the instructions themselves.
    transcript: Sequence[Message] = ()
    instructions: str = ""
    # An empty schema stands for any JSON object.
    json_schema: dict[str, Any] | None = None
    max_tokens: int | None = None
    # The client's word on whether its instructions set a task or give a persona.
    is_a_task: bool | None = None
    # The FAQ entry that the user chose as the meaning of the message.
    suggestion_id: UUID | None = None

    def digest(self) -> str:
        """Tells a retry from another request that reuses its replay key."""
        fields = {**vars(self), "user": self.user.pk}
        # Stored digests have no such fields.
        for name in ("is_a_task", "suggestion_id"):
            if fields[name] is None:
                del fields[name]
        return digest(fields)

    def fingerprint(self, versions: Versions, *, domain: str | None = None) -> str:
        """All that shapes an answer besides question, mode and vault, which invalidation covers."""
        domain = self.domain if domain is None else domain
        return digest(
            [settings.MODEL, settings.FAST_MODEL, settings.COUNCIL],
            _identity(settings.ASSISTANT_NAME),
            versions.knowledge,
            self.user.profile_summary,
            sorted(set(self.document_ids)),
            [domain, self.instructions, self.json_schema, self.max_tokens],
            *([settings.NO_ANSWER_TEXT] if settings.CURATED_ONLY else []),
        )


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


@cache
def _identity(name: str) -> str:
    return digest(prompts.render("chat/system", name=name))

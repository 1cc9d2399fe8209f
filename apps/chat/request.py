import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings

from apps.accounts.models import User
from apps.chat.client_tools import ClientTools
from apps.chat.writing.room import Room
from apps.core import prompts
from apps.core.modes import Mode
from apps.core.versions import Versions
from apps.providers.types import Image, Message

# Stored digests were made without these fields, so each counts only once it is set.
_LATER_FIELDS = {
    "is_a_task": None,
    "suggestion_id": None,
    "stop": (),
    "tools": ClientTools(),
    "images": (),
    "attachment": "",
    "referenced": (),
}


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
    stop: tuple[str, ...] = ()
    tools: ClientTools = field(default_factory=ClientTools)
    images: tuple[Image, ...] = ()
    # What the client put before the message, such as passages of a file or of a web search.
    attachment: str = ""
    # The answers that the client named by their ids, whose text is in the transcript.
    referenced: tuple[UUID, ...] = ()

    @property
    def room(self) -> Room:
        return Room(self.max_tokens, self.stop)

    @property
    def bypasses_cache(self) -> bool:
        """No key holds an image or a tool's result, and no stored answer calls a tool."""
        return bool(self.images or self.tools.steps or self.tools.must_call)

    def digest(self) -> str:
        """Tells a retry from another request that reuses its replay key."""
        transcript = [_as_digested(message) for message in self.transcript]
        fields = {**vars(self), "user": self.user.pk, "transcript": transcript}
        for name, unset in _LATER_FIELDS.items():
            if fields[name] == unset:
                del fields[name]
        return digest(fields)

    def fingerprint(self, versions: Versions, *, domain: str | None = None) -> str:
        """All that shapes an answer besides question, mode and vault, which invalidation covers."""
        domain = self.domain if domain is None else domain
        tools = sorted(self.tools.offered, key=lambda tool: tool.name)
        later = [sorted(self.stop), [vars(tool) for tool in tools], self.attachment]
        return digest(
            [settings.MODEL, settings.FAST_MODEL, settings.COUNCIL],
            _identity(settings.ASSISTANT_NAME),
            versions.knowledge,
            self.user.profile_summary,
            sorted(set(self.document_ids)),
            [domain, self.instructions, self.json_schema, self.max_tokens],
            *([settings.NO_ANSWER_TEXT] if settings.CURATED_ONLY else []),
            *([later] if any(later) else []),
        )


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _as_digested(message: Message) -> str:
    """Spelled out, so that stored digests outlast a new field of `Message`."""
    spoken = (
        f"Message(role={message.role!r}, content={message.content!r}, "
        f"tool_calls={message.tool_calls!r}, tool_call_id={message.tool_call_id!r}, "
        "vendor_blocks=())"
    )
    return spoken + "".join(image.url for image in message.images)


@cache
def _identity(name: str) -> str:
    return digest(prompts.render("chat/system", name=name))

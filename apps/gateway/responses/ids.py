"""The ids of a response and of its items. Each holds the id of the turn."""

import re
from uuid import UUID

_ID = re.compile(r"(resp|msg|fc)_([0-9a-f]{32})(?:_([0-9]{1,3}))?")


def of_response(turn_id: UUID) -> str:
    return f"resp_{turn_id.hex}"


def of_message(turn_id: UUID) -> str:
    return f"msg_{turn_id.hex}"


def of_call(turn_id: UUID, position: int) -> str:
    return f"fc_{turn_id.hex}_{position}"


def read(given: object) -> tuple[str, UUID, int] | None:
    """Its prefix, its turn, and the position of a call."""
    parts = _ID.fullmatch(given) if isinstance(given, str) else None
    return (parts[1], UUID(parts[2]), int(parts[3] or 0)) if parts else None

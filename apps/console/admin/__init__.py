from apps.console.admin import (
    accounts,
    documents,
    encyclopedia,
    entries,
    knowledge,
    libraries,
    schedules,
)

__all__ = [
    "accounts",
    "documents",
    "encyclopedia",
    "entries",
    "knowledge",
    "libraries",
    "schedules",
]

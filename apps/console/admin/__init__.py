from apps.console.admin import (
    accounts,
    documents,
    encyclopedia,
    entries,
    knowledge,
    libraries,
    schedules,
    sites,
)

__all__ = [
    "accounts",
    "documents",
    "encyclopedia",
    "entries",
    "knowledge",
    "libraries",
    "schedules",
    "sites",
]

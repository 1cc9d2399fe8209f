from apps.console.admin import (
    accounts,
    api_keys,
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
    "api_keys",
    "documents",
    "encyclopedia",
    "entries",
    "knowledge",
    "libraries",
    "schedules",
    "sites",
]

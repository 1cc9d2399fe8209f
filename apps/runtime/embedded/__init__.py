"""Real PostgreSQL and Redis servers, run from the home folder for as long as anyone needs them."""

from apps.runtime.embedded.sharing import running_services

__all__ = ["running_services"]

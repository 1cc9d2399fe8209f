"""The `depthaware` program: Django's commands, each run with the services that it needs."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext

import django
from django.core.management import execute_from_command_line, get_commands

from apps.runtime import database
from apps.runtime.errors import failures_in_one_line

# These need no database, or see to it themselves.
_WITHOUT_SERVICES = {
    *("check", "collectstatic", "diffsettings", "findstatic", "makemigrations", "spectacular"),
    *("startapp", "up", "backup", "restore", "fetch_verifier"),
}
# With these an operator looks into a database, or mends it.
_ON_ANY_SERVER = {"dbshell", "showmigrations", "sqlmigrate"}
_ON_ANY_SCHEMA = {*_ON_ANY_SERVER, "migrate"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    # Work is spread over processes already, and numpy's idle threads would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with failures_in_one_line():
        django.setup()
        with _services_for(sys.argv[1:]):
            execute_from_command_line(sys.argv)


def _services_for(arguments: list[str]) -> AbstractContextManager[None]:
    command = arguments[0] if arguments else "help"
    if command == "makemigrations":
        database.pretend_there_is_none()
    asks_for_help = bool({"-h", "--help"} & set(arguments))
    if asks_for_help or command in _WITHOUT_SERVICES or command not in get_commands():
        return nullcontext()
    return database.available(
        with_tables=command not in _ON_ANY_SCHEMA, even_if_unusable=command in _ON_ANY_SERVER
    )

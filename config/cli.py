"""The `depthaware` program: Django's commands, each run with the services that it needs."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

from apps.runtime import database, supervisor
from apps.runtime.errors import StartupError

# These need no database, or see to it themselves.
_WITHOUT_SERVICES = {
    *("check", "collectstatic", "diffsettings", "findstatic", "makemigrations", "spectacular"),
    *("startapp", "up", "backup", "restore"),
}
_ON_ANY_SCHEMA = {"dbshell", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    is_supervised = bool(os.environ.pop(supervisor.SUPERVISED, None))
    if is_supervised:
        supervisor.end_with_supervisor()
    try:
        django.setup()
        with nullcontext() if is_supervised else _services_for(sys.argv[1:]):
            execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, StartupError) as error:
        _fail(str(error))
    except OperationalError as error:
        _fail(f"The database failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _services_for(arguments: list[str]) -> AbstractContextManager[None]:
    command = arguments[0] if arguments else "help"
    if command == "makemigrations":
        database.pretend_there_is_none()
    asks_for_help = bool({"-h", "--help"} & set(arguments))
    if asks_for_help or command in _WITHOUT_SERVICES or command not in get_commands():
        return nullcontext()
    return database.available(with_tables=command not in _ON_ANY_SCHEMA)


def _fail(message: str) -> NoReturn:
    sys.exit(f"depthaware: {' '.join(message.split())}")

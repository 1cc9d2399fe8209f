"""What `up` prints once it is ready."""

import shlex
import sys
from pathlib import Path

from django.conf import settings

from apps.accounts.models import User
from apps.runtime import database
from apps.runtime.addresses import Address
from config import env
from config.home import Home


def welcome(home: Home, address: Address) -> str:
    site = f"http://{address.local}"
    question = f'"What is {settings.ASSISTANT_NAME}?"'
    return (
        "\ndepthaware is ready.\n\n"
        f"  Chat    {site}/\n"
        f"  Admin   {site}/admin/\n"
        f"  API     {site}/api/docs\n"
        f"  Health  {site}/healthz\n"
        f"  Logs    {home.folder('logs')}\n\n"
        "Try this in another terminal:\n\n"
        f"  {_program(home)} ask {question} --user {shlex.quote(_admin_name())}\n\n"
        "Ctrl-C stops everything."
    )


def _program(home: Home) -> str:
    """How to run this installation from any folder, with nothing activated or exported."""
    script = Path(sys.argv[0]).absolute()
    words = [sys.executable, str(script)] if script.suffix == ".py" else [str(script)]
    assignments = [f"{name}={shlex.quote(value)}" for name, value in _environment(home).items()]
    return " ".join([*assignments, shlex.join(words)])


def _environment(home: Home) -> dict[str, str]:
    environment = {}
    if home != Home.default():
        environment["DEPTHAWARE_HOME"] = str(home.path)
    env_file = Path(env.text("ENV_FILE", ".env"))
    if env_file.is_file():
        environment["DEPTHAWARE_ENV_FILE"] = str(env_file.resolve())
    return environment


def _admin_name() -> str:
    admins = User.objects.filter(is_superuser=True, is_active=True).order_by("id")
    name = admins.values_list("username", flat=True).first()
    database.disconnect()
    return name or "admin"

"""What `up` prints once it is ready."""

import shlex
import sys
from pathlib import Path

from django.conf import settings

from apps.accounts.models import User
from apps.runtime import database
from apps.runtime.webserver.addresses import Address
from config import env
from config.home import Home

_NO_MODEL = "none; set ANTHROPIC_API_KEY or OPENAI_API_KEY for written answers"
_SAME_DATABASE = ", with the same DATABASE_URL and REDIS_URL"


def welcome(home: Home, address: Address) -> str:
    site = f"http://{address.local}"
    question = f'"What is {settings.ASSISTANT_NAME}?"'
    return (
        "\ndepthaware is ready.\n\n"
        f"  Chat    {site}/\n"
        f"  Admin   {site}/admin/\n"
        f"  API     {site}/api/docs\n"
        f"  Health  {site}/healthz\n"
        f"  Logs    {home.folder('logs')}\n"
        f"  Model   {_NO_MODEL if settings.MODEL == 'none' else settings.MODEL}\n\n"
        f"{_host_name_hint(address)}"
        f"Try this in another terminal{'' if database.is_embedded() else _SAME_DATABASE}:\n\n"
        f"  {_program(home)} ask {question} --user {shlex.quote(_admin_name())}\n\n"
        "Ctrl-C stops everything."
    )


def _host_name_hint(address: Address) -> str:
    if address.host in ("127.0.0.1", "::1", "localhost") or env.text("ALLOWED_HOSTS"):
        return ""
    return "To serve other machines, name this one in DEPTHAWARE_ALLOWED_HOSTS.\n\n"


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
    return admins.values_list("username", flat=True).first() or "admin"

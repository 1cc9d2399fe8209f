from typing import Any

from django.core.management.base import CommandParser

from apps.accounts import keys, services
from apps.core.commands import AppCommand


class Command(AppCommand):
    help = "Print a new API key, creating the user if needed. The key is shown only once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--service", action="store_true", help="act for the users that requests name"
        )

    def handle(self, *args: Any, username: str, service: bool, **options: Any) -> None:
        user = services.ensure_user(username=username)
        self.stdout.write(keys.create_key(user=user, is_service=service))

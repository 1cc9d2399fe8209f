from typing import Any

from django.utils import timezone

from apps.console.demo.filling import USERNAMES, fill
from apps.core.commands import AppCommand


class Command(AppCommand):
    help = (
        "Fill an empty installation by sending sample documents and questions through the "
        "pipeline. It needs no model, and calls yours if one is set."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        filled = fill(now=timezone.now())
        first, second, *_, last = USERNAMES
        self.stdout.write(
            f"{len(USERNAMES)} sample users added {filled.documents} documents and asked "
            f"{filled.questions} questions, {filled.cache_hits} of which hit the cache.\n\n"
            "Start `depthaware up` if it is not running, open the chat address that it prints, "
            "and sign in:\n\n"
            f"  Username  {first}\n"
            f"  Password  {filled.password}\n\n"
            f"{first} is also a curator, and can open the console at /admin/. "
            f"{second} to {last} have the same password."
        )

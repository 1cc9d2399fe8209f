import os
import signal
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from apps.runtime.up.stack import run_stack
from apps.runtime.webserver.addresses import Address, add_address_arguments
from config.home import Home


class Command(BaseCommand):
    help = "Run everything: PostgreSQL, Redis, the web server, the workers and the scheduler."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, _interrupt_once)
        with suppress(KeyboardInterrupt):
            run_stack(Home(settings.HOME), Address(host, port), say=self._say)
        self._say("Stopped.")

    def _say(self, text: str) -> None:
        # Unbuffered: text that a full disk left in a buffer would make each later fork fail.
        with suppress(OSError):
            os.write(self.stdout.fileno(), os.fsencode(text.removesuffix("\n") + "\n"))


def _interrupt_once(*_: object) -> None:
    """A second signal, such as make passes on, must not cut the shutdown short."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt

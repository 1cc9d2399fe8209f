import time
from argparse import ArgumentParser
from typing import Any

from apps.core.commands import AppCommand
from apps.providers import registry
from apps.providers.verifier.installation import VerifierUnavailable

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 5, 600


class Command(AppCommand):
    help = "Download the verifier, unless it is there already or switched off."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--keep-trying", action="store_true", help="until it succeeds")

    def handle(self, *args: Any, keep_trying: bool, **options: Any) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                return registry.fetch_verifier()
            except VerifierUnavailable as error:
                if not keep_trying:
                    raise
                self.stderr.write(f"{error.message} Trying again in {pause} seconds.")
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

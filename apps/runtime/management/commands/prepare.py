from argparse import ArgumentParser
from typing import Any

from apps.core.commands import AppCommand
from apps.providers import registry
from apps.providers.health import embedder_problem
from apps.providers.verifier.installation import VerifierUnavailable
from apps.runtime import database
from apps.runtime.up import first_start


class Command(AppCommand):
    help = "Migrate and fetch the local models; the first time, load the FAQ and create an admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--without-verifier", action="store_true", help="do not fetch it")

    def handle(self, *args: Any, without_verifier: bool, **options: Any) -> None:
        database.migrate()
        if not without_verifier and registry.is_verifier_due():
            self._fetch_verifier()
        if first_start.is_due():
            self.stdout.write("Fetching the embedding model and loading the FAQ (only once)...")
            self.stdout.flush()
        problem = embedder_problem()
        with database.one_at_a_time():
            if first_start.is_due():
                self._set_up()
        if problem:
            self.stderr.write(f"{problem} Until that is mended, only exact matches are served.")

    def _fetch_verifier(self) -> None:
        self.stdout.write("Fetching the verifier (only once)...")
        self.stdout.flush()
        try:
            registry.fetch_verifier()
        except VerifierUnavailable as error:
            self.stderr.write(f"{error.message} Until then, only plain rewordings are served.")

    def _set_up(self) -> None:
        first_start.seed_faq()
        if admin := first_start.finish():
            username, password = admin
            self.stdout.write(f"\nCreated the user {username} with the password {password}")
            self.stdout.write("It is shown only now. `changepassword` sets another.\n")

from typing import Any

from apps.core.commands import AppCommand
from apps.providers.health import embedder_problem
from apps.runtime import database
from apps.runtime.up import first_start


class Command(AppCommand):
    help = "Migrate and fetch the embedder; the first time, load the FAQ and create an admin."

    def handle(self, *args: Any, **options: Any) -> None:
        database.migrate()
        if first_start.is_due():
            self.stdout.write("Fetching the embedding model and loading the FAQ (only once)...")
            self.stdout.flush()
        problem = embedder_problem()
        with database.one_at_a_time():
            if first_start.is_due():
                self._set_up()
        if problem:
            self.stderr.write(f"{problem} Until that is mended, only exact matches are served.")

    def _set_up(self) -> None:
        first_start.seed_faq()
        if admin := first_start.finish():
            username, password = admin
            self.stdout.write(f"\nCreated the user {username} with the password {password}")
            self.stdout.write("It is shown only now. `changepassword` sets another.\n")

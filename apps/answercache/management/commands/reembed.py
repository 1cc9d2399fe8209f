from typing import Any

from tqdm import tqdm

from apps.core.commands import AppCommand
from apps.core.signals import reembed_requested
from apps.providers import registry


class Command(AppCommand):
    help = (
        "Re-embeds everything that another embedder made. Exact hits go on meanwhile, and an "
        "interrupted run carries on where it stopped."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        self._bars: dict[str, Any] = {}
        try:
            reembed_requested.send(sender=type(self), progress=self._show)
        finally:
            for bar in self._bars.values():
                bar.close()
        for label, bar in self._bars.items():
            self.stdout.write(f"{label}: {bar.n:,}")
        self.stdout.write(f"Every vector is from {registry.embedder().id}.")

    def _show(self, label: str, done: int, total: int) -> None:
        if label not in self._bars:
            self._bars[label] = tqdm(desc=label, total=total, leave=False)
        bar = self._bars[label]
        bar.total = total
        bar.update(done - bar.n)

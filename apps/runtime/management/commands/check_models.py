from typing import Any

from django.conf import settings
from django.core.management import CommandError

from apps.chat.writing.notices import HOW_TO_ADD_A_MODEL
from apps.core.commands import AppCommand
from apps.providers.run import Usage
from apps.runtime.model_checks import plan
from apps.runtime.model_checks.finding import Grade


class Command(AppCommand):
    help = "Make a few real calls to the configured models, and report what works."

    def handle(self, **options: Any) -> None:
        models = plan.roles_by_model()
        if not models:
            raise CommandError(HOW_TO_ADD_A_MODEL)
        results = []
        for model, roles in models.items():
            self.stdout.write(f"{model.id} ({', '.join(roles)})")
            for result in plan.check_model(model, roles):
                self._show(result)
                results.append(result)
        self._show_cost(results)
        if failed := sum(result.finding.grade is Grade.FAILED for result in results):
            raise CommandError(f"{failed} of {len(results)} checks failed.")

    def _show(self, result: plan.Result) -> None:
        label = f"  {result.name:<11}{result.finding.grade:<9}"
        self.stdout.write(label + f"\n{' ' * len(label)}".join(result.finding.lines))
        self.stdout.flush()

    def _show_cost(self, results: list[plan.Result]) -> None:
        usage = sum((result.run.usage for result in results), Usage())
        cost = sum(result.cost for result in results)
        self.stdout.write(
            f"Cost: {settings.CURRENCY}{cost:.4f} at the prices in the settings, for "
            f"{usage.model_calls} calls, {usage.input_tokens:,} tokens in "
            f"({usage.cached_tokens:,} cached) and {usage.output_tokens:,} out."
        )

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ConsoleConfig(AppConfig):
    name = "apps.console"

    def ready(self) -> None:
        from apps.console.roles import ensure_curator_group

        post_migrate.connect(ensure_curator_group, sender=self)

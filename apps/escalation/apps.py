from django.apps import AppConfig

from apps.core.signals import export_requested


class EscalationConfig(AppConfig):
    name = "apps.escalation"

    def ready(self) -> None:
        from apps.escalation import api

        export_requested.connect(api.export)

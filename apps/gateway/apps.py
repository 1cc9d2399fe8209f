from django.apps import AppConfig


class GatewayConfig(AppConfig):
    name = "apps.gateway"

    def ready(self) -> None:
        from apps.core.signals import export_requested
        from apps.gateway.responses import stored

        export_requested.connect(stored.export)

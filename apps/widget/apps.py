from django.apps import AppConfig


class WidgetConfig(AppConfig):
    name = "apps.widget"

    def ready(self) -> None:
        from corsheaders.signals import check_request_enabled

        from apps.widget import admission

        check_request_enabled.connect(admission.allows_cors)

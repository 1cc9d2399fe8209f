from celery.signals import setup_logging, task_prerun
from django.apps import AppConfig

from apps.core.signals import question_answered
from apps.runtime.monitoring import logs, metrics


class RuntimeConfig(AppConfig):
    name = "apps.runtime"

    def ready(self) -> None:
        question_answered.connect(metrics.count_answer)
        setup_logging.connect(logs.keep_our_logging)
        task_prerun.connect(logs.use_task_id)

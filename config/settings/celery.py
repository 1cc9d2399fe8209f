from typing import Any

from celery.schedules import crontab

CELERY_TASK_DEFAULT_QUEUE = "default"
# A bulk import fills `indexing`; invalidation and refits on `default` never wait behind it.
CELERY_TASK_ROUTES = {
    "apps.vault.tasks.recover_stuck": {"queue": "default"},
    "apps.vault.tasks.erase_discarded": {"queue": "default"},
    "apps.vault.tasks.erase_deleted_library_text": {"queue": "default"},
    "apps.vault.tasks.*": {"queue": "indexing"},
    "apps.widget.tasks.erase_visitors": {"queue": "indexing"},
    "apps.console.tasks.find_candidates": {"queue": "indexing"},
    # A summary waits for a model, and no upload must wait behind that.
    "apps.inventory.tasks.improve_summary": {"queue": "summaries"},
    "apps.console.tasks.propose_entries": {"queue": "summaries"},
    "apps.inventory.tasks.*": {"queue": "indexing"},
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "socket_connect_timeout": 1,
    "socket_timeout": 5,
    # An acknowledgement that fails to reach Redis would keep the worker's slot taken for good.
    # None is needed: beat finds in PostgreSQL the work that a dead worker held.
    "ack_emulation": False,
}
CELERY_BEAT_SCHEDULER = "apps.runtime.schedules:Scheduler"


def _every(seconds: int, task: str) -> dict[str, Any]:
    return {"task": task, "schedule": seconds, "options": {"expire_seconds": seconds}}


def _daily(hour: int, task: str) -> dict[str, Any]:
    schedule = crontab(minute=0, hour=hour)
    return {"task": task, "schedule": schedule, "options": {"expire_seconds": 23 * 3600}}


# Each entry expires before its next run, so runs never pile up behind a stopped worker.
CELERY_BEAT_SCHEDULE = {
    "Recover stuck documents": _every(20, "apps.vault.tasks.recover_stuck"),
    "Erase deleted library text": _every(30, "apps.vault.tasks.erase_deleted_library_text"),
    "Maintain topics and summaries": _every(60, "apps.inventory.tasks.maintain"),
    "Refit the FAQ matcher if behind": _every(60, "apps.answercache.tasks.refit_faq"),
    "Check changed sources": _every(60, "apps.encyclopedia.tasks.check_overdue_passages"),
    "Tally lookups for the dashboard": _every(60, "apps.console.tasks.tally_lookups"),
    "Finish overdue integrity scores": _every(300, "apps.chat.tasks.check_overdue_answers"),
    "Finish overdue FAQ proposals": _every(300, "apps.console.tasks.propose_overdue_entries"),
    "Find FAQ candidates": _every(300, "apps.console.tasks.find_candidates"),
    "Erase visitors": _every(600, "apps.widget.tasks.erase_visitors"),
    "Delete expired tokens": _every(3600, "apps.accounts.tasks.delete_expired_tokens"),
    "Retire decayed answers": _daily(3, "apps.answercache.tasks.retire_decayed"),
    "Prune the lookup log": _daily(4, "apps.chat.tasks.prune_log"),
}

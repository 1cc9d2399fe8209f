from contextlib import suppress
from queue import Empty

from apps.runtime.workers import QUEUES
from config.celery import app


class Worker:
    """Runs the tasks waiting in the real broker when told to; until then Celery is "stopped"."""

    def __init__(self):
        app.loader.import_default_modules()

    def drain(self):
        """Run every queued task, and those that they queue. Returns their names."""
        names = []
        with app.connection_for_write() as broker:
            queues = [broker.SimpleQueue(name, no_ack=True) for name in QUEUES]
            while message := _next_message(queues):
                args, kwargs, _ = message.payload
                names.append(message.headers["task"])
                as_a_worker(app.tasks[names[-1]], *args, **kwargs)
                assert len(names) < 1000, f"{names[-1]} keeps queueing work"
        return names


def as_a_worker(task, *args, **kwargs):
    task.push_request(called_directly=False)
    try:
        task.run(*args, **kwargs)
    finally:
        task.pop_request()


def _next_message(queues):
    for queue in queues:
        with suppress(Empty):
            return queue.get_nowait()
    return None

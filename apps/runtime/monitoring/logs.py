"""Log lines that carry a request's id and none of a user's text."""

import logging
import traceback
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="-")

# These loggers put a path, a task's arguments or an exception's message into their lines.
_PLAIN_MESSAGES = {"django.request": "request failed", "celery.app.trace": "task failed"}


class PrivateFormatter(logging.Formatter):
    """Gives an exception's type and frames but not its message, which can quote the input."""

    def __init__(self, shows_messages: bool = False) -> None:
        super().__init__()
        self._shows_messages = shows_messages

    def format(self, record: logging.LogRecord) -> str:
        message = _PLAIN_MESSAGES.get(record.name) or record.getMessage()
        line = f"{self.formatTime(record)} {record.levelname} {record.name} [{request_id.get()}]"
        if not (record.exc_info and record.exc_info[1]):
            return f"{line} {message}"
        if self._shows_messages:
            return f"{line} {message}\n{self.formatException(record.exc_info)}"
        return f"{line} {message}\n{_describe(record.exc_info[1])}"


def _describe(error: BaseException) -> str:
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return "\n".join(_frames_and_type(each) for each in reversed(chain))


def _frames_and_type(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{frames}{type(error).__module__}.{type(error).__qualname__}"


def keep_our_logging(**_: object) -> None:
    """Celery sets up logging of its own unless its signal has a receiver."""


def use_task_id(*, task_id: str, **_: object) -> None:
    request_id.set(task_id)

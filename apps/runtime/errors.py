import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError

_DATABASE_FAILURES = (OperationalError, psycopg.OperationalError)


class StartupError(Exception):
    """Something cannot start. The message names the cause and the remedy, and is shown as it is."""


@contextmanager
def failures_in_one_line() -> Iterator[None]:
    """End the program without a traceback when the fault is in its surroundings."""
    try:
        yield
    except (ImproperlyConfigured, StartupError, *_DATABASE_FAILURES) as error:
        subject = "PostgreSQL failed: " if isinstance(error, _DATABASE_FAILURES) else ""
        sys.exit(f"depthaware: {subject}{' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(130)

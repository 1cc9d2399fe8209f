"""The home folder, PostgreSQL, Redis, file storage and logs."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from apps.core import sql
from apps.runtime.postgres.connections import Connection
from config import env, redis_tls
from config.home import Home


def _url(name: str, example: str, *schemes: str) -> str:
    url = os.environ.get(name, "").strip()
    try:
        is_valid = urlsplit(url).scheme in schemes and urlsplit(url).port != 0
    except ValueError:
        is_valid = False
    if url and not is_valid:
        # The value is left out, since it may hold a password.
        raise ImproperlyConfigured(f"{name} must be a URL such as {example}.")
    return url


def _open_home() -> Home:
    home = Home.from_environment()
    try:
        home.prepare()
    except OSError as error:
        raise ImproperlyConfigured(
            f"DEPTHAWARE_HOME must be a folder that you can write to; "
            f"{error.filename or home.path}: {error.strerror}."
        ) from None
    return home


def _database(url: str, home: Home) -> dict[str, Any]:
    if not url:
        folder = str(home.postgres_socket_folder())
        return {"NAME": "postgres", "USER": "depthaware", "HOST": folder, "PORT": 5432}
    database: dict[str, Any] = environ.Env.db_url_config(url)
    if not database["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end with the database's name.")
    return database


def _uploads_storage(bucket: str) -> dict[str, Any]:
    if not bucket:
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured('DEPTHAWARE_S3_BUCKET needs the s3 extra: pip install ".[s3]".')
    from boto3.s3.transfer import TransferConfig
    from botocore.config import Config

    options = {
        "bucket_name": bucket,
        "endpoint_url": env.text("S3_URL") or None,
        "region_name": env.text("S3_REGION") or None,
        # Names are random. Asking whether one is taken would need the right to list the bucket.
        "file_overwrite": True,
        # In one piece, up to S3's limit. The parts of an upload that crashed would stay, unseen.
        "transfer_config": TransferConfig(multipart_threshold=5 * 1024**3),
        # By default a silent store would hold a request for five minutes.
        "client_config": Config(connect_timeout=3, read_timeout=10, retries={"max_attempts": 1}),
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


_home = _open_home()
_database_url = _url("DATABASE_URL", "postgres://USER:PASSWORD@HOST/NAME", "postgres", "postgresql")
_redis_url = _url("REDIS_URL", "redis://HOST:6379/0", "redis", "rediss", "unix")
_connection = _database(_database_url, _home)

HOME = _home.path
SECRET_KEY = env.text("SECRET_KEY") or _home.secret_key()
EMBEDDED_SERVERS = [
    name for name, url in (("postgres", _database_url), ("redis", _redis_url)) if not url
]

# None leaves them on, except behind a connection pooler.
PREPARED_STATEMENTS = env.flag_or_auto("PREPARED_STATEMENTS")
DATABASES = {
    "default": {
        **_connection,
        "ENGINE": "apps.runtime.postgres",
        "OPTIONS": {
            "connect_timeout": 5,
            **_connection.get("OPTIONS", {}),
            "server_side_binding": False,
            "cursor_factory": sql.Cursor,
            # Only for `sql.Prepared`.
            "prepare_threshold": None if PREPARED_STATEMENTS is False else 0,
            "pool": {
                "connection_class": Connection,
                "min_size": 1,
                "max_size": env.integer("DATABASE_CONNECTIONS", 8, low=2),
                "timeout": 10,
                # Give up early, so that the next request retries at once, not after a long pause.
                "reconnect_timeout": 3,
            },
        },
    }
}

REDIS_URL = redis_tls.verified("REDIS_URL", _redis_url) or f"unix://{_home.redis_socket()}"
CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1)
# Celery prefers these variables to any setting.
for _name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
    if os.environ.get(_name, "").startswith("rediss://"):
        os.environ[_name] = redis_tls.verified(_name, os.environ[_name])

MEDIA_ROOT = _home.uploads
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
S3_BUCKET = env.text("S3_BUCKET")
STORAGES = {
    "default": _uploads_storage(S3_BUCKET),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

WEB_PROCESSES = env.integer("WEB_PROCESSES", 2, low=1)
WEB_THREADS = env.integer("WEB_THREADS", 200, low=1)
INDEXING_PROCESSES = env.integer("INDEXING_PROCESSES", 1, low=1)
METRICS_TOKEN = env.text("METRICS_TOKEN")

RUNTIME_MIDDLEWARE = ["apps.runtime.monitoring.middleware.observe_requests"]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "()": "apps.runtime.monitoring.logs.PrivateFormatter",
            "shows_messages": env.flag("LOG_ERROR_MESSAGES", False),
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings quote the path. Our own line for each request gives the route.
        "django.request": {"level": "ERROR"},
        "depthaware.requests": {"level": "INFO" if env.flag("LOG_REQUESTS", True) else "WARNING"},
    },
}

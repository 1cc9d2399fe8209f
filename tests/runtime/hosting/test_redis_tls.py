"""Our own client and Celery's, against a real Redis whose certificate a private CA signed."""

import subprocess
import sys
from pathlib import Path

import pytest

from apps.core import redis
from apps.runtime.monitoring.health import check_health
from config import redis_tls

TRY_BOTH_CLIENTS = """
import django
from config.celery import app
django.setup()
from apps.core import redis
print(redis.is_up())
try:
    app.connection_for_write().ensure_connection(max_retries=0).default_channel.client.ping()
    print(True)
except Exception as error:
    print(error)
"""


def try_both_clients(install, **environment):
    """What each made of it, and the log."""
    result = subprocess.run(
        [sys.executable, "-c", TRY_BOTH_CLIENTS],
        env=install.environment | environment,
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=True,
    )
    return *result.stdout.splitlines(), result.stderr


@pytest.mark.parametrize(
    ("host", "options"),
    [
        ("localhost", "ssl_ca_certs=CA"),
        ("127.0.0.1", "ssl_ca_certs=CA&ssl_check_hostname=False"),
        ("127.0.0.1", "ssl_cert_reqs=CERT_NONE"),
    ],
)
def test_both_connect_as_the_url_allows(install, secure_redis, host, options):
    assert try_both_clients(install, REDIS_URL=secure_redis(host, options)) == ("True", "True", "")


@pytest.mark.parametrize(
    ("host", "options", "cause"),
    [("localhost", "", "CERTIFICATE_VERIFY_FAILED"), ("127.0.0.1", "ssl_ca_certs=CA", "mismatch")],
)
def test_both_refuse_an_unknown_ca_or_another_host(install, secure_redis, host, options, cause):
    ours, celerys, log = try_both_clients(install, REDIS_URL=secure_redis(host, options))

    assert ours == "False"
    assert cause in celerys
    assert cause in log
    assert "ssl_ca_certs=FILE" in log
    assert "ss/word" not in log + celerys


def test_a_broker_named_by_celerys_own_variable_is_verified_too(install, secure_redis):
    urls = {"REDIS_URL": secure_redis(), "CELERY_BROKER_URL": secure_redis(options="")}
    ours, celerys, _ = try_both_clients(install, **urls)

    assert ours == "True"
    assert "CERTIFICATE_VERIFY_FAILED" in celerys


def test_the_health_check_names_a_refused_certificate(db, secure_redis, settings, monkeypatch):
    monkeypatch.setattr(redis, "_paused_until", 0.0)
    with monkeypatch.context() as patch:
        patch.setattr(settings, "REDIS_URL", redis_tls.verified("", secure_redis(options="")))

        assert "certificate is refused" in check_health().problems["redis"]

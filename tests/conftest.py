from collections import Counter
from functools import lru_cache

import hypothesis
import pytest
import redis
from django.apps import apps
from django.conf import settings as django_settings
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from rest_framework.test import APIClient

from apps.accounts.keys import create_key
from apps.providers import registry
from apps.providers.embedding.encoder import Encoder
from tests.accounts.factories import UserFactory
from tests.support.model_fixture import model  # noqa: F401
from tests.support.worker import Worker

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

# Filled by migrations, and the same for every test.
_FIXED_TABLES = {"auth_permission", "django_content_type"}


def pytest_collection_modifyitems(items):
    """Files with few tests go first: the longest are among them, and would end on one core."""
    sizes = Counter(item.path for item in items)
    items.sort(key=lambda item: sizes[item.path])


@pytest.fixture(scope="session")
def django_db_modify_db_settings(services):
    django_settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture(scope="session", autouse=True)
def static_files_on_demand():
    """Each test client loads the middleware again, and WhiteNoise would list every file."""
    django_settings.WHITENOISE_AUTOREFRESH = True


@pytest.fixture(scope="session", autouse=True)
def each_text_embedded_once():
    """The real model's vectors depend on the text alone, and many tests seed the same FAQ."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder, "vector", lru_cache(20_000)(Encoder.vector))
        yield


@pytest.fixture(scope="session", autouse=True)
def verifier():
    registry.fetch_verifier()


@pytest.fixture
def db(django_db_setup, django_db_blocker):
    """Real commits, as in production: no wrapping transaction, and an empty store afterwards."""
    with django_db_blocker.unblock():
        yield
        empty_stores()


@pytest.fixture
def transactional_db(db):
    """What `live_server` asks for; `db` already commits."""


@pytest.fixture
def fixed_rows(db):
    """Restores what post-migrate hooks create, such as the Curator group."""
    emit_post_migrate_signal(verbosity=0, interactive=False, db="default")


def empty_stores():
    models = apps.get_models(include_auto_created=True)
    tables = {each._meta.db_table for each in models} - _FIXED_TABLES
    # Many times faster than TRUNCATE on small tables; foreign keys are checked at commit.
    with connection.cursor() as cursor:
        cursor.execute("; ".join(f'DELETE FROM "{table}"' for table in sorted(tables)))
    with redis.Redis.from_url(django_settings.REDIS_URL) as client:
        client.flushdb()


def client_for(user, *, is_service=False):
    client = APIClient(HTTP_AUTHORIZATION=f"Bearer {create_key(user=user, is_service=is_service)}")
    client.default_format = "json"
    return client


@pytest.fixture
def user(db, other_user):
    return UserFactory(username="alice")


@pytest.fixture
def other_user(db):
    return UserFactory(username="bob")


@pytest.fixture
def api(user):
    return client_for(user)


@pytest.fixture
def other_api(other_user):
    return client_for(other_user)


@pytest.fixture
def worker(db):
    return Worker()

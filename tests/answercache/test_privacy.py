import json

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.utils import timezone

from apps.accounts.services import close_account
from apps.answercache import receivers
from apps.answercache.judge import Ruling
from apps.answercache.models import CacheInvalidationEvent, FaqEntry
from apps.answercache.quality import audit, hits
from apps.answercache.quality.rejection import reject
from tests.answercache.factories import (
    EXPORT,
    EXPORT_LOOSELY,
    cached,
    find,
    key_for,
    published,
    vote,
)


@pytest.fixture
def traces(user, other_user, model, settings):
    """Alice leaves a row in every table that can hold one of hers."""
    settings.AUDIT_SHARE = 1
    model.default = {"verdict": "applies"}
    shared, corrected = published(EXPORT), published("How can I close my account?")
    hit = find(user, EXPORT_LOOSELY)
    hits.record_hit(hit=hit, key=key_for(user, EXPORT_LOOSELY), now=timezone.now())
    vote(user, shared, accepted=True)
    vote(user, corrected, accepted=False, comment="A remark.")
    vote(user, cached(user, "What is my secret?", "A secret."), accepted=False, comment="Secret.")
    reject(user_id=user.pk, texts=["A secret."], now=timezone.now())
    audit.note_verdict(user_id=user.pk, ruling=Ruling.APPLIES, now=timezone.now())
    cached(other_user, "What does Bob earn?")


def test_closing_an_account_leaves_no_row_of_the_users(user, other_user, traces):
    tables = [
        table
        for table in apps.get_app_config("answercache").get_models()
        if hasattr(table, "user") and table is not FaqEntry
    ]
    user_id = user.pk
    assert all(table.objects.filter(user_id=user_id).exists() for table in tables)

    close_account(user=user)

    assert not any(table.objects.filter(user_id=user_id).exists() for table in tables)
    assert not CacheInvalidationEvent.objects.exists()
    assert find(other_user, EXPORT)
    assert find(other_user, "What does Bob earn?")


def test_the_export_holds_all_of_the_users_text_and_nobody_elses(user, traces):
    exported = json.dumps(receivers.export(user.pk))

    assert all(text in exported for text in ("A secret.", "A remark.", EXPORT_LOOSELY))
    assert "Bob" not in exported


def test_nothing_that_staff_can_be_granted_holds_a_private_text(traces):
    grants = Permission.objects.filter(content_type__app_label="answercache")
    tables = {grant.content_type.model_class() for grant in grants}

    readable = [(str(row), vars(row)) for table in tables for row in table.objects.all()]

    assert CacheInvalidationEvent in tables
    assert "secret" not in str(readable).lower()

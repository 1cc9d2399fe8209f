from datetime import timedelta

from django.utils import timezone

from apps.answercache import tasks
from apps.answercache.invalidation import retirement
from apps.answercache.models import AnswerCache, Override
from tests.answercache.factories import EXPORT, cached, find, later, published, triggers


def test_the_sweep_retires_decayed_and_expired_entries_once(user):
    decayed = cached(user, "Apples?", now=later(days=-70))
    expired = cached(user, "Bridges?", now=later(days=-91))
    AnswerCache.objects.filter(pk=expired.pk).update(last_validated_at=timezone.now())
    ageing = cached(user, "Comets?", now=later(days=-30))
    shared = published(EXPORT, created_at=later(days=-900))
    AnswerCache.objects.filter(pk=shared.pk).update(last_validated_at=later(days=-900))

    for _ in range(3):
        tasks.retire_decayed()

    assert triggers(decayed) == triggers(expired) == ["time_decay"]
    assert triggers(ageing) == triggers(shared) == []
    assert find(user, "Comets?").confidence == 0.7


def test_pruning_drops_what_can_no_longer_matter(user):
    published(EXPORT)
    cached(user, "Apples?")
    retirement.retire_decayed(now=later(days=70))

    retirement.prune(now=later(days=89))
    assert user.cached_answers.exists()
    assert Override.objects.exists()

    retirement.prune(now=later(days=70) + timedelta(days=91))
    assert not user.cached_answers.exists()
    assert not Override.objects.exists()
    assert find(user, EXPORT)

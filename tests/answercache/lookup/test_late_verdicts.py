import threading

from apps.answercache.models import AnswerCache, Phrasing, PhrasingKind
from tests.answercache.factories import EXPORT, EXPORT_LOOSELY, cached, find
from tests.support.live import eventually


def held_back(model, settings, verdict):
    """The judge answers only once the returned event is set."""
    release = threading.Event()
    settings.JUDGE_SECONDS, settings.LATE_JUDGE_SECONDS = 0.05, 60
    model.handler = lambda asked: release.wait(60) and {"verdict": verdict}
    return release


def test_a_late_approval_is_a_miss_now_and_a_hit_later(user, model, settings):
    entry = cached(user, EXPORT)
    release = held_back(model, settings, "applies")

    assert find(user, EXPORT_LOOSELY) is None
    release.set()
    eventually(Phrasing.objects.filter(kind=PhrasingKind.ALIAS).exists)

    assert find(user, EXPORT_LOOSELY).entry_id == entry.pk
    assert len(model.requests) == 1


def test_a_late_outdated_still_ends_the_entry(user, model, settings):
    cached(user, EXPORT)
    release = held_back(model, settings, "outdated")

    assert find(user, EXPORT_LOOSELY) is None
    release.set()
    eventually(AnswerCache.objects.filter(is_valid=False).exists)

    assert find(user, EXPORT) is None

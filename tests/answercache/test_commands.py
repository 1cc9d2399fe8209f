from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.answercache.faq import fitting
from apps.answercache.models import Audit, Override, Phrasing
from apps.providers.embedding import reembedding
from tests.answercache.factories import (
    EXPORT,
    EXPORT_REWORDED,
    cached,
    find,
    fitted_model,
    published,
    triggers,
)
from tests.support.model_server import Say


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_invalidating_a_topic_spares_other_topics_and_users(user, other_user):
    by_meaning = cached(user, "How long is maternity leave?")
    by_words = cached(user, "What does clause 9 say?", "It grants parental leave.")
    cached(user, "Why is the sky blue?")
    theirs = cached(other_user, "How long is maternity leave?")

    assert "2" in run("invalidate_cache", "--user", "alice", "--topic", "parental leave")

    assert triggers(by_meaning) == triggers(by_words) == ["manual"]
    assert find(user, "Why is the sky blue?")
    assert triggers(theirs) == []


def test_invalidating_everything_spares_the_faq(user, other_user):
    published(EXPORT)
    entries = [cached(who, "Why is the sky blue?") for who in (user, other_user)]

    run("invalidate_cache", "--all")

    assert [triggers(entry) for entry in entries] == [["manual"], ["manual"]]
    assert find(user, EXPORT)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["invalidate_cache", "--user", "nobody", "--all"], "no active user"),
        (["invalidate_cache", "--topic", " "], "topic is empty"),
        (["invalidate_cache"], "required"),
        (["cache_report", "--days", "0"], "--days"),
    ],
)
def test_bad_arguments_are_named(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run(*arguments)


def test_the_report_gives_the_rate_with_its_interval(user):
    assert "not measured yet" in run("cache_report")

    verdicts = [True] + [False] * 99
    Audit.objects.bulk_create(Audit(user=user, source="sample", is_wrong=each) for each in verdicts)

    assert "1.0% (95% interval 0.2% to 5.4%)" in run("cache_report")


def test_reembedding_resumes_and_exact_hits_go_on_meanwhile(user, model, settings, monkeypatch):
    monkeypatch.setattr(reembedding, "_BATCH", 1)
    published("How can I close my account?")
    fitting.refit(now=timezone.now())
    cached(user, EXPORT)
    cached(user, "Why is the sky blue?")
    settings.EMBEDDER = "compatible:newer"
    model.embedding_handler = lambda asked: Say(status=500) if "sky" in str(asked.body) else None

    with pytest.raises(CommandError):
        run("reembed")
    assert find(user, "Why is the sky blue?")

    model.embedding_handler = None
    assert "Cached questions: 1" in run("reembed")
    embedders = {row.embedder for table in (Phrasing, Override) for row in table.objects.all()}
    assert embedders == {"compatible:newer"} == {fitted_model().embedder_id}
    model.default = {"verdict": "applies"}
    assert find(user, EXPORT_REWORDED)

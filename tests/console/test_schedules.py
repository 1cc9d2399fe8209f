"""What staff do on the Schedules page, and what the next start of beat makes of it."""

import pytest
from bs4 import BeautifulSoup
from celery.beat import Service
from celery.schedules import crontab
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from apps.runtime.models import ShippedSchedule
from config.celery import app
from tests.console.factories import text_of

BEAT = "/admin/django_celery_beat/"
TALLY, PRUNE = "Tally lookups for the dashboard", "Prune the lookup log"


@pytest.fixture
def release(db):
    """The built-in schedules, for a test to change as a new release would."""
    shipped = dict(app.conf.beat_schedule)
    start_beat()
    yield app.conf.beat_schedule
    app.conf.beat_schedule.clear()
    app.conf.beat_schedule.update(shipped)


def start_beat():
    return Service(app, scheduler_cls=app.conf.beat_scheduler).get_scheduler()


def task(name):
    return PeriodicTask.objects.get(name=name)


def every(seconds):
    return IntervalSchedule.objects.create(every=seconds, period="seconds")


def edit(client, name, /, **changes):
    url = f"{BEAT}periodictask/{task(name).pk}/change/"
    form = BeautifulSoup(text_of(client.get(url)), "lxml").find(id="periodictask_form")
    values = {it["name"]: it.get("value", "") for it in form.select("input:not([type=checkbox])")}
    values |= {it["name"]: "on" for it in form.select("input[checked]")}
    values |= {it["name"]: it.get_text().strip() for it in form("textarea")}
    values |= {it.parent["name"]: it["value"] for it in form.select("option[selected]")}
    assert client.post(url, values | changes).status_code == 302


@pytest.mark.parametrize("was_recorded", [True, False], ids=["today", "earlier release"])
def test_a_changed_schedule_outlives_restarts(root, release, was_recorded):
    if not was_recorded:
        ShippedSchedule.objects.all().delete()
    edit(root, TALLY, interval=every(900).pk, queue="indexing")
    edit(root, PRUNE, crontab="", interval=every(7200).pk, enabled="")

    start_beat()
    running = start_beat().schedule

    assert (running[TALLY].schedule.seconds, running[TALLY].options["queue"]) == (900, "indexing")
    assert (task(PRUNE).interval.every, task(PRUNE).crontab) == (7200, None)
    assert PRUNE not in running


def test_an_edited_interval_and_an_end_date_outlive_a_restart(root, release):
    url = f"{BEAT}intervalschedule/{task(TALLY).interval_id}/change/"
    root.post(url, {"every": 2, "period": "minutes"})
    edit(root, PRUNE, expire_seconds="", expires_0="2099-01-01", expires_1="00:00:00")

    assert start_beat().schedule[TALLY].schedule.seconds == 120
    assert task(PRUNE).expires.year == 2099


def test_a_release_brings_its_changes_except_where_staff_made_their_own(root, release):
    edit(root, TALLY, interval=every(900).pk)
    edit(root, PRUNE, description="Saved with its timing untouched.")
    PeriodicTask.objects.create(name="Ours", task=task(TALLY).task, interval=every(5))
    release[TALLY] = {**release[TALLY], "schedule": 10, "task": "apps.console.tasks.renamed"}
    release[PRUNE] = {**release[PRUNE], "schedule": crontab(minute=0, hour=5)}
    release["New"] = release.pop("Erase visitors")

    start_beat()

    assert set(PeriodicTask.objects.values_list("name", flat=True)) == {*release, "Ours"}
    assert (task(TALLY).interval.every, task(TALLY).task) == (900, "apps.console.tasks.renamed")
    assert task(PRUNE).crontab.hour == "5"


def test_a_built_in_schedule_is_neither_renamed_nor_deleted(root, release):
    ours = PeriodicTask.objects.create(name="Ours", task="ours", interval=every(5))
    edit(root, TALLY, name="Sums", task="other")
    root.post(f"{BEAT}periodictask/{task(TALLY).pk}/delete/", {"post": "yes"})
    root.post(f"{BEAT}crontabschedule/{task(PRUNE).crontab_id}/delete/", {"post": "yes"})
    chosen = {"action": "delete_selected", "_selected_action": [task(TALLY).pk], "post": "yes"}
    root.post(f"{BEAT}periodictask/", chosen)
    root.post(f"{BEAT}periodictask/{ours.pk}/delete/", {"post": "yes"})

    assert set(PeriodicTask.objects.values_list("name", flat=True)) == set(release)
    assert task(TALLY).task == release[TALLY]["task"]
    assert CrontabSchedule.objects.count() == 2

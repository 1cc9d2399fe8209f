import re

from django.contrib.auth import authenticate
from django.contrib.auth.models import Permission
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from apps.accounts.keys import find_holder
from apps.accounts.models import ApiKey, User
from apps.chat.models import KnowledgeNote
from apps.core.versions import read_versions
from apps.vault.models import Document
from tests.accounts.factories import UserFactory
from tests.console.conftest import signed_in
from tests.console.factories import text_of
from tests.support.model_server import Say
from tests.vault.factories import indexed_document, pending_document

USERS, KEYS = "/admin/accounts/user/", "/admin/accounts/apikey/"


def test_staff_create_a_chat_account(root):
    password = "a long walk by the river"

    root.post(f"{USERS}add/", {"username": "dana", "password1": password, "password2": password})

    assert not authenticate(username="dana", password=password).is_staff


def test_deleting_a_user_closes_their_account(root, user, other_user):
    for owner in (user, other_user):
        indexed_document(owner, "Lease", "The deposit is 800.")

    root.post(f"{USERS}{user.pk}/delete/", {"post": "yes"})

    assert Document.objects.get().user == other_user
    assert read_versions(user.pk).vault == 0


def test_only_a_superuser_grants_rights_or_manages_colleagues(user, curator):
    helper = UserFactory(is_staff=True)
    helper.user_permissions.set(Permission.objects.filter(content_type__app_label="accounts"))
    client = signed_in(helper)

    client.post(f"{USERS}{user.pk}/change/", {"username": "alicia", "is_superuser": "on"})
    client.post(f"{KEYS}add/", {"user": curator.pk})

    assert not User.objects.get(username="alicia").is_superuser
    assert not ApiKey.objects.exists()
    assert client.get(f"{USERS}{curator.pk}/password/").status_code == 404


def test_a_key_is_shown_once_and_can_be_revoked(root, user):
    page = text_of(root.post(f"{KEYS}add/", {"user": user.pk, "name": "Laptop"}))
    secret = re.search(r"da_[\w-]{40,}", page)[0]
    key = ApiKey.objects.get()

    assert find_holder(secret).user == user
    assert secret not in text_of(root.get(KEYS)) + text_of(root.get(f"{KEYS}{key.pk}/change/"))

    root.post(KEYS, {"action": "revoke", "_selected_action": [key.pk]})
    assert find_holder(secret) is None


def test_a_failed_document_is_listed_and_retried(root, user, worker, model, settings):
    settings.EMBEDDER = "compatible:e"
    model.embedding_handler = lambda asked: Say(status=401)
    document = pending_document(user, "Lease", "The deposit is 800.")
    worker.drain()
    assert Document.objects.get().status == "failed"
    assert document.file_name in text_of(root.get("/admin/vault/document/"))

    model.embedding_handler = None
    root.post("/admin/vault/document/", {"action": "retry", "_selected_action": [document.pk]})
    worker.drain()

    assert Document.objects.get().status == "ready"


def test_retrying_a_waiting_document_says_that_nothing_was_queued(root, user):
    chosen = {"action": "retry", "_selected_action": [pending_document(user, "Lease", "Text.").pk]}

    page = text_of(root.post("/admin/vault/document/", chosen, follow=True))

    assert "Skipped 1" in page
    assert "Queued" not in page


def test_a_schedule_can_be_opened_and_switched_off(root):
    interval = IntervalSchedule.objects.create(every=60, period="seconds")
    task = PeriodicTask.objects.create(name="Tally", task="tally", interval=interval)
    base = "/admin/django_celery_beat/periodictask/"

    assert "apps.console.tasks.tally_lookups" in text_of(root.get(f"{base}{task.pk}/change/"))
    root.post(base, {"action": "disable_tasks", "_selected_action": [task.pk]})

    assert not PeriodicTask.objects.get().enabled


def test_knowledge_notes_move_the_knowledge_version(console):
    base = "/admin/chat/knowledgenote/"
    console.post(f"{base}add/", {"title": "Tone", "kind": "note", "body": "Be brief."})
    note, written = KnowledgeNote.objects.get(), read_versions(None).knowledge

    console.post(f"{base}{note.pk}/delete/", {"post": "yes"})

    assert note.embedder
    assert len({0, written, read_versions(None).knowledge}) == 3

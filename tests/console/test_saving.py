from django.contrib.admin.models import ADDITION, CHANGE, LogEntry
from django.contrib.auth.models import Permission
from django.db import connection

from apps.chat import knowledge
from apps.chat.models import KnowledgeNote
from apps.console.roles import ensure_curator_group
from apps.core.errors import Invalid

NOTES = "/admin/chat/knowledgenote"
NOTE = {"title": "Refunds", "kind": "framework", "body": "Within thirty days."}


def test_a_form_is_saved_once_outside_any_transaction_and_logged(console, monkeypatch):
    in_transaction = []

    def save_note(*, note):
        in_transaction.append(connection.in_atomic_block)
        note.save()

    monkeypatch.setattr(knowledge, "save_note", save_note)
    assert console.post(f"{NOTES}/add/", NOTE).status_code == 302
    note = KnowledgeNote.objects.get()
    assert console.post(f"{NOTES}/{note.pk}/change/", NOTE | {"body": "Never."}).status_code == 302

    assert in_transaction == [False, False]
    assert [
        (entry.object_id, entry.action_flag, entry.get_change_message())
        for entry in LogEntry.objects.order_by("pk")
    ] == [(str(note.pk), ADDITION, "Added."), (str(note.pk), CHANGE, "Changed Body.")]


def test_a_refused_form_comes_back_as_typed_and_is_not_logged(console, monkeypatch):
    def refuse(*, note):
        raise Invalid("Not today.")

    monkeypatch.setattr(knowledge, "save_note", refuse)
    page = console.post(f"{NOTES}/add/", NOTE).content.decode()

    assert "Not today." in page
    assert NOTE["body"] in page
    assert not LogEntry.objects.exists()


def test_a_permission_that_django_has_not_made_yet_is_made_as_it_would(db):
    made_by_django = Permission.objects.get(codename="change_faqentry")
    made_by_django.delete()
    ensure_curator_group()

    ours = Permission.objects.get(codename="change_faqentry")
    assert (ours.name, ours.content_type) == (made_by_django.name, made_by_django.content_type)

"""A curator reads no vault, conversation, profile or private answer, by any address."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import reverse

from apps.accounts.services import set_profile
from apps.chat.models import Conversation, Turn
from apps.console.queues import QUEUES
from apps.console.roles import CURATOR, CURATOR_PERMISSIONS
from apps.console.tasks import find_candidates
from apps.vault.models import Document
from tests.accounts.factories import UserFactory
from tests.answercache.factories import cached
from tests.answercache.faq.factories import answer_to
from tests.console.conftest import signed_in
from tests.console.factories import ARTICLES, FAQ, OwnDraftFactory, asked_by, text_of
from tests.vault.factories import pending_document

SECRET = "zanzibar"
QUESTION = f"What is my {SECRET} rent?"


@pytest.fixture
def private_rows(user):
    set_profile(user=user, summary=SECRET)
    conversation = Conversation.objects.create(user=user, title=SECRET)
    Turn.objects.create(conversation=conversation, user=user, message=QUESTION, answer=SECRET)
    asked_by([user] * 10, QUESTION)
    find_candidates()
    entry = cached(user, QUESTION, SECRET)
    drafts = [
        OwnDraftFactory(owner=user, question=QUESTION, answer=SECRET),
        OwnDraftFactory(owner=user, answer=SECRET, is_private=True),
    ]
    return [user, entry, *drafts, pending_document(user, SECRET, SECRET)]


def model_pages(rows):
    for model in admin.site._registry:
        base = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        yield from (base, f"{base}add/")
        for row in (row for row in rows if isinstance(row, model)):
            yield from (f"{base}{row.pk}/{page}/" for page in ("change", "history", "delete"))


def autocomplete_pages():
    for model in apps.get_models():
        for field in model._meta.fields:
            if field.related_model in admin.site._registry:
                source = f"app_label={model._meta.app_label}&model_name={model._meta.model_name}"
                yield f"/admin/autocomplete/?{source}&field_name={field.name}"


def test_no_page_shows_a_curator_anything_private(console, private_rows):
    own_pages = [
        "/admin/",
        "/admin/search/?s=rent&extended=1",
        f"{FAQ}?q=rent",
        f"{FAQ}export.json",
        f"{FAQ}gaps/",
        f"{FAQ}test/?question=What is my rent?",
        *(f"{FAQ}review/{slug}/" for slug in QUEUES),
    ]
    for url in own_pages:
        assert SECRET not in text_of(console.get(url)), url
    for url in [*model_pages(private_rows), *autocomplete_pages()]:
        assert SECRET.encode() not in console.get(url, follow=True).content, url


def test_a_curator_cannot_change_a_private_answer(console, user, private_rows):
    _, entry, draft, *_ = private_rows
    edit = {"question_text": "Public?", "answer_text": "Public.", "question": "Public?"}

    for page in ("change", "delete", "restore", "teach"):
        console.post(f"{FAQ}{entry.pk}/{page}/", edit)
    console.post(f"{ARTICLES}{draft.pk}/decide/", {"decision": "approve"})

    draft.refresh_from_db()
    assert (draft.owner, draft.is_shared) == (user, False)
    assert answer_to(user, QUESTION) == SECRET


def test_a_curator_cannot_reach_users_keys_schedules_or_documents(console):
    for page in ("accounts/user", "accounts/apikey", "auth/group", "vault/document"):
        assert console.get(f"/admin/{page}/").status_code == 403
    assert console.post("/admin/accounts/apikey/add/", {"user": 1}).status_code == 403
    assert console.get("/admin/django_celery_beat/periodictask/").status_code == 403


def test_even_an_admin_is_shown_no_profile_answer_or_conversation(root, user, private_rows):
    Document.objects.update(file_name="lease.txt")
    pages = [f"/admin/accounts/user/{user.pk}/{page}/" for page in ("change", "delete")]

    for url in [*pages, FAQ, ARTICLES, "/admin/vault/document/"]:
        assert SECRET not in text_of(root.get(url)), url
    assert root.get("/admin/accounts/user/?profile_summary__startswith=z").status_code == 400


@pytest.mark.parametrize("page", ["", "import/", "export.csv", "test/", "review/flagged/"])
def test_the_faq_pages_need_a_permission(user, page):
    assert signed_in(user).get(FAQ + page).url.startswith("/admin/login/")
    assert signed_in(UserFactory(is_staff=True)).get(FAQ + page).status_code == 403


def test_staff_without_the_permission_get_no_dashboard(user):
    assert "Tokens" not in text_of(signed_in(UserFactory(is_staff=True)).get("/admin/"))


def test_migrating_creates_the_curator_group(fixed_rows):
    granted = Group.objects.get(name=CURATOR).permissions.all()
    names = {f"{one.content_type.app_label}.{one.codename}" for one in granted}
    assert names == set(CURATOR_PERMISSIONS)

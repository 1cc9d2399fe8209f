from datetime import timedelta
from uuid import uuid4

import factory
from django.utils import timezone

from apps.chat.models import LookupLog
from apps.encyclopedia.models import Entry
from apps.language.normalize import question_hash
from tests.accounts.factories import UserFactory

FAQ = "/admin/answercache/answercache/"
ARTICLES = "/admin/encyclopedia/entry/"


class LookupFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = LookupLog

    user = factory.SubFactory(UserFactory)
    answer_id = factory.LazyFunction(uuid4)
    mode = "quick"
    tier = "computed"
    seconds = 1.0
    question = factory.Sequence(lambda number: f"What is item {number}?")
    question_hash = factory.LazyAttribute(lambda row: question_hash(row.question))


class OwnDraftFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Entry

    question = "Why is the sky blue?"
    question_hash = factory.LazyAttribute(lambda entry: question_hash(entry.question))
    answer = "Air scatters blue light the most."
    integrity = 0.97
    integrity_parts = {"supported": 0.94}
    expires_at = factory.LazyFunction(lambda: timezone.now() + timedelta(days=1))


def asked_by(users, question, **fields):
    return [LookupFactory(user=user, question=question, **fields) for user in users]


def share_session(page, client, url):
    """Signs the browser in as the client is."""
    cookies = [{"name": name, "value": it.value, "url": url} for name, it in client.cookies.items()]
    page.context.add_cookies(cookies)


def text_of(response):
    assert response.status_code == 200
    return response.content.decode()


def said(response):
    """The messages on the page that an action led to."""
    return " ".join(map(str, response.context["messages"]))


def queue(client, slug):
    return dict(client.get(f"{FAQ}review/{slug}/").context["items"])


def titles(client, slug):
    return [item.title for item in queue(client, slug).values()]


def act(client, slug, action, key=None):
    """Press a button of the queue's first item."""
    key = key or next(iter(queue(client, slug)))
    url = f"{FAQ}review/{slug}/"
    return text_of(client.post(url, {"action": action, "item": key}, follow=True))

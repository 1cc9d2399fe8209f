from django.utils import timezone

from apps.answercache.faq import services
from apps.answercache.faq.content import Content
from apps.answercache.faq.selectors import live_entries, load
from apps.answercache.faq.writing import Stamp
from tests.answercache.factories import find


def stamp(note="Test"):
    return Stamp(None, note, timezone.now())


def saved_entry(question, answer="The staff's answer.", **fields):
    return services.create_entry(content=Content(question, answer, **fields), stamp=stamp())


def live_contents():
    return {saved.content.question: saved.content for saved in load(live_entries())}


def answer_to(user, question):
    hit = find(user, question)
    return hit and hit.answer

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.utils import timezone

from apps.accounts.services import get_user
from apps.answercache.invalidation import topics
from apps.core.commands import AppCommand
from apps.core.text import clean_question
from apps.providers.query import Query


class Command(AppCommand):
    help = "Invalidates users' cached answers. Global entries are retired in the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", help="only this user's answers; by default everybody's")
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--topic", help="answers on this topic, such as 'parental leave'")
        which.add_argument("--all", action="store_true", help="answers on every topic")

    def handle(self, *args: Any, user: str | None, topic: str | None, **options: Any) -> None:
        now = timezone.now()
        user_ids = topics.users_with_entries() if user is None else [get_user(user).pk]
        if topic is None:
            count = sum(topics.invalidate_all(user_id=pk, now=now) for pk in user_ids)
        else:
            query = Query(clean_question(topic, limit=settings.MAX_QUESTION_CHARS, field="topic"))
            count = sum(
                topics.invalidate_topic(user_id=pk, topic=query, now=now) for pk in user_ids
            )
        self.stdout.write(f"Answers invalidated: {count:,}")

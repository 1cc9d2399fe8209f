"""What the routes accept."""

from typing import Any

from rest_framework import serializers

from apps.chat.models import Turn
from apps.chat.request import CachePolicy
from apps.core.api.fields import (
    ChoiceField,
    DocumentIdsField,
    QuestionField,
    QuickToBuild,
    TextField,
)
from apps.core.modes import Mode
from apps.encyclopedia.articles import LONGEST_DOMAIN, fold_domain

_TEN_YEARS = 10 * 366 * 86_400


class DomainField(TextField):
    def __init__(self) -> None:
        super().__init__(max_length=LONGEST_DOMAIN, allow_blank=True, allow_null=True, default="")

    def run_validation(self, data: Any = None) -> str:
        return fold_domain(super().run_validation(data) or "")


class StreamSerializer(serializers.Serializer[Any]):
    stream = serializers.BooleanField(default=False, help_text="Answer as server-sent events.")


class AskSerializer(QuickToBuild, StreamSerializer):
    question = QuestionField()
    mode = ChoiceField(Mode.values, default=Mode.THOUGHTFUL.value)
    conversation_id = serializers.UUIDField(required=False, allow_null=True)
    document_ids = DocumentIdsField(help_text="Read only these. Choosing them is consent.")
    domain = DomainField()
    cache = ChoiceField([policy.value for policy in CachePolicy], default=CachePolicy.USE.value)
    suggestion_id = serializers.UUIDField(
        required=False, allow_null=True, help_text="With the original question: serves this entry."
    )


class FeedbackSerializer(serializers.Serializer[Any]):
    verdict = ChoiceField(Turn.Verdict.values)
    comment = TextField(
        max_length=2000,
        allow_blank=True,
        allow_null=True,
        required=False,
        help_text="Staff read it if the answer is a shared one. Tell your users so.",
    )
    include_question = serializers.BooleanField(
        default=False, help_text="Also show staff the question as it was asked."
    )


class CacheLookupSerializer(QuickToBuild):
    question = QuestionField()
    mode = ChoiceField(Mode.values, default=Mode.QUICK.value)
    domain = DomainField()
    include_global = serializers.BooleanField(default=True)
    max_age = serializers.FloatField(
        min_value=0, max_value=_TEN_YEARS, required=False, allow_null=True, help_text="In seconds."
    )
    min_confidence = serializers.FloatField(
        min_value=0, max_value=1, required=False, allow_null=True
    )


class CacheEntrySerializer(serializers.Serializer[Any]):
    question = QuestionField()
    answer = TextField(max_length=200_000, trim_whitespace=False)
    source_document_ids = DocumentIdsField()
    mode = ChoiceField(
        Mode.values, default=Mode.THOUGHTFUL.value, help_text="The deepest mode that it may serve."
    )
    domain = DomainField()
    version = TextField(
        max_length=500,
        allow_blank=True,
        allow_null=True,
        required=False,
        help_text="From the lookup before the answer was made. Refused if a source changed since.",
    )


class OrderSerializer(serializers.Serializer[Any]):
    order = ChoiceField(
        ["created", "active"], default="created", help_text="`active`: by the latest question."
    )


class RenameSerializer(serializers.Serializer[Any]):
    title = TextField(max_length=200)


class PasswordChangeSerializer(serializers.Serializer[Any]):
    current_password = TextField(max_length=1000, trim_whitespace=False)
    new_password = TextField(max_length=1000, trim_whitespace=False)


class ProfileSerializer(serializers.Serializer[Any]):
    profile_summary = TextField(max_length=4000, allow_blank=True)

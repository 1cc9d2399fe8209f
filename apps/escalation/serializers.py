from typing import Any

from rest_framework import serializers

from apps.core.api.fields import QuestionField
from apps.core.modes import Mode
from apps.escalation.decisions import Action
from apps.escalation.rules import Reason


class AwarenessQuestionSerializer(serializers.Serializer[Any]):
    question = QuestionField()
    mode = serializers.ChoiceField(Mode.values, default=Mode.THOUGHTFUL)


class RelevantDocumentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    score = serializers.FloatField(help_text="From 0 to 1; above 0.5 is relevant by itself.")


class AwarenessSerializer(serializers.Serializer[Any]):
    should_escalate = serializers.BooleanField()
    action = serializers.ChoiceField([action.value for action in Action])
    reason = serializers.ChoiceField([reason.value for reason in Reason], allow_null=True)
    documents = RelevantDocumentSerializer(many=True)


class ExportedOfferSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    conversation_id = serializers.UUIDField()
    question = serializers.CharField()
    reason = serializers.CharField()
    document_ids = serializers.ListField(child=serializers.UUIDField())
    status = serializers.CharField()
    created_at = serializers.DateTimeField()
    answered_at = serializers.DateTimeField()

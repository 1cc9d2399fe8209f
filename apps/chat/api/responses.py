"""What the routes return, for the OpenAPI schema. `presenting.py` builds the data."""

from typing import Any

from rest_framework import serializers

from apps.answercache.types import Tier
from apps.chat.models import KnowledgeSource, Turn
from apps.chat.request import CachePolicy
from apps.core.api.error_responses import ErrorDetailSerializer
from apps.core.modes import Mode
from apps.providers.types import Stop


class CitationSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    path = serializers.CharField(required=False)
    heading = serializers.CharField(required=False, allow_blank=True)
    page = serializers.IntegerField(allow_null=True)
    excerpt = serializers.CharField()
    library = serializers.CharField(required=False, help_text="Its name, if it is a library's.")
    deleted = serializers.BooleanField(required=False)


class OfferedDocumentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    path = serializers.CharField(allow_blank=True)
    score = serializers.FloatField()


class OfferSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    prompt = serializers.CharField()
    documents = OfferedDocumentSerializer(many=True)
    status = serializers.CharField()


class SuggestionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    question = serializers.CharField()


class NamedEntrySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    question = serializers.CharField(allow_null=True, help_text="Null for one of your own.")


class VaultAwarenessSerializer(serializers.Serializer[Any]):
    relevant_documents = serializers.IntegerField()
    documents_searched = serializers.BooleanField()
    escalation_offered = serializers.BooleanField()
    documents_indexing = serializers.IntegerField()


class UsageSerializer(serializers.Serializer[Any]):
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    model_calls = serializers.IntegerField()


class AnswerIntegritySerializer(serializers.Serializer[Any]):
    score = serializers.FloatField()
    parts = serializers.DictField(child=serializers.FloatField())
    pending = serializers.BooleanField(
        required=False,
        help_text="The verifier has yet to read it. The conversation will show the final score.",
    )


class ToolCallSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    arguments = serializers.CharField(help_text="JSON.")


class MetadataSerializer(serializers.Serializer[Any]):
    knowledge_source = serializers.ChoiceField(KnowledgeSource.values)
    cache_hit = serializers.BooleanField()
    tier = serializers.ChoiceField(Tier.values)
    needs_review = serializers.BooleanField()
    vault_awareness = VaultAwarenessSerializer()
    usage = UsageSerializer()
    mode = serializers.ChoiceField(Mode.values)
    cache = serializers.ChoiceField([policy.value for policy in CachePolicy])
    curated = serializers.BooleanField(help_text="Staff wrote or approved it.")
    unanswered = serializers.BooleanField(required=False, help_text="Nothing could answer it.")
    unsaved = serializers.BooleanField(
        required=False, help_text="A hit on a full disk. Neither it nor a new conversation is kept."
    )
    quoted = serializers.BooleanField(help_text="Made of quoted sentences, with no model.")
    uncited = serializers.BooleanField(help_text="The model had sources and cited none.")
    stop = serializers.ChoiceField([stop.value for stop in Stop])
    tool_calls = ToolCallSerializer(many=True, required=False, help_text="Of a gateway's client.")
    similarity = serializers.FloatField(allow_null=True)
    entries = NamedEntrySerializer(many=True, required=False, help_text="What served it.")
    libraries = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Those that it cites."
    )
    grounded_on = NamedEntrySerializer(
        many=True, required=False, help_text="The staff's entries that the model was shown."
    )
    integrity = AnswerIntegritySerializer(allow_null=True)
    draft_id = serializers.UUIDField(allow_null=True, help_text="Its encyclopedia draft.")
    latency_ms = serializers.FloatField()


class AnswerSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    conversation_id = serializers.UUIDField()
    answer = serializers.CharField()
    citations = CitationSerializer(many=True)
    offer = OfferSerializer(allow_null=True)
    suggestions = SuggestionSerializer(many=True)
    metadata = MetadataSerializer()


class EventSerializer(serializers.Serializer[Any]):
    event = serializers.ChoiceField(["start", "progress", "delta", "done", "error"])
    data = serializers.CharField(help_text="JSON. For `done` it is the answer.")  # type: ignore[assignment]


class TurnSerializer(AnswerSerializer):
    metadata = MetadataSerializer(allow_null=True)
    question = serializers.CharField()
    standalone_question = serializers.CharField(help_text="A follow-up or a yes, resolved.")
    status = serializers.CharField(help_text="unanswered, answered or failed")
    stopped = serializers.BooleanField(
        help_text="Its client hung up. `answer` has the words so far."
    )
    error = ErrorDetailSerializer(allow_null=True)
    accepted_offer_id = serializers.UUIDField(
        allow_null=True, help_text="To try a yes again, accept this offer."
    )
    verdict = serializers.ChoiceField(Turn.Verdict.values, allow_null=True)
    sources_changed = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class ConversationSummarySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    created_at = serializers.DateTimeField()


class ConversationSerializer(ConversationSummarySerializer):
    turns = TurnSerializer(many=True)


class TraceSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    steps = serializers.ListField(child=serializers.DictField())
    usage = UsageSerializer(allow_null=True)
    latency_ms = serializers.FloatField(allow_null=True)


class VerdictSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    verdict = serializers.ChoiceField(Turn.Verdict.values)


class HitSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField()
    tier = serializers.ChoiceField(Tier.values)
    similarity = serializers.FloatField()
    confidence = serializers.FloatField()
    needs_review = serializers.BooleanField()
    citations = CitationSerializer(many=True)
    entries = NamedEntrySerializer(many=True)


class LookupResultSerializer(serializers.Serializer[Any]):
    hit = HitSerializer(allow_null=True)
    suggestions = SuggestionSerializer(many=True)
    version = serializers.CharField(help_text="Opaque. Send it to `cache/entries`.")


class StoredSerializer(serializers.Serializer[Any]):
    stored = serializers.BooleanField()
    reason = serializers.CharField(required=False)


class AccountSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    external_id = serializers.CharField(allow_null=True)
    is_staff = serializers.BooleanField()
    profile_summary = serializers.CharField()

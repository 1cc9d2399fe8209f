"""Serializer fields shared by the routes, and how a request's data is checked."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.conf import settings
from rest_framework import serializers

from apps.core.text import clean, clean_question


class TextField(serializers.CharField):
    """A JSON string, cleaned of what PostgreSQL cannot store. Numbers are not coerced."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        value = super().to_internal_value(clean(data))
        if not value and not self.allow_blank:
            self.fail("blank")
        return value


class QuestionField(TextField):
    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        return clean_question(text, limit=settings.MAX_QUESTION_CHARS, field=self.field_name)


class DocumentIdsField(serializers.ListField):
    def __init__(self, **kwargs: Any) -> None:
        defaults = {"required": False, "allow_null": True, "max_length": 200}
        super().__init__(**{"child": serializers.UUIDField(), **defaults, **kwargs})


class ChoiceField(serializers.ChoiceField):
    """Its error lists the choices."""

    def __init__(self, choices: Sequence[str], **kwargs: Any) -> None:
        message = f"Must be one of: {', '.join(choices)}."
        super().__init__(choices, error_messages={"invalid_choice": message}, **kwargs)


# For hot routes. `validated` builds one only once, so it must keep nothing of a request.
class QuickToBuild(serializers.Serializer[Any]):
    pass


def validated(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    if issubclass(serializer, QuickToBuild) and isinstance(data, dict):
        return dict(_built_once(serializer).run_validation(data))
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


@cache
def _built_once(serializer: type[QuickToBuild]) -> QuickToBuild:
    return serializer()

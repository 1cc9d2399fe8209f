import pytest
from hypothesis import given
from hypothesis import strategies as st
from rest_framework.exceptions import ValidationError

from apps.chat.api.requests import AskSerializer
from apps.core.api.fields import validated

VALUES = st.sampled_from([None, "", "quick", "What is it?", True, 7, [], ["x"], {}])
BODIES = VALUES | st.dictionaries(st.sampled_from(list(AskSerializer().fields)), VALUES)


@given(body=BODIES | st.just({"question": "Why?"}))
def test_a_serializer_that_is_built_once_answers_as_a_fresh_one_does(body):
    fresh = AskSerializer(data=body)
    if fresh.is_valid():
        assert validated(AskSerializer, body) == fresh.validated_data
    else:
        with pytest.raises(ValidationError) as refusal:
            validated(AskSerializer, body)
        assert refusal.value.detail == fresh.errors

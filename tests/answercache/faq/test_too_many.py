import pytest

from apps.answercache.faq.files import reading
from apps.core.errors import Invalid


@pytest.mark.parametrize(("rows", "told"), [(201, "has 201 questions"), (6000, "at least 5,200")])
def test_a_file_far_over_the_limit_is_not_counted_to_its_end(rows, told):
    entries = [{"question": f"What is item {n}?", "answer": "An item."} for n in range(rows)]

    with pytest.raises(Invalid, match=told):
        reading.read_json(entries)

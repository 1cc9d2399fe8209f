from typing import Any

from django.core.exceptions import ValidationError
from rest_framework.pagination import CursorPagination

from apps.core.errors import Invalid


class NewestFirst(CursorPagination):
    ordering: str | list[str] | tuple[str, ...] = "-created_at"
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200

    def paginate_queryset(self, *args: Any, **kwargs: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*args, **kwargs)
        except (ValidationError, ValueError, OverflowError) as error:
            raise Invalid("The cursor is not one that we gave out.", field="cursor") from error

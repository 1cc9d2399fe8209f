from typing import Any


class AppError(Exception):
    """A failure with a message that is fit to show to whoever caused it."""

    status = 400
    code = "invalid"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        field: str | None = None,
        retry_after: int | None = None,
        advice: str = "",
    ) -> None:
        """`advice` is for the operator alone. `str(error)` has it, and `message` does not."""
        message, field = _encodable(message), field and _encodable(field)
        super().__init__(f"{message} {advice}" if advice else message)
        self.message = message
        self.code = code or self.code
        self.field = field
        self.retry_after = retry_after
        self.details: dict[str, Any] = {}

    def as_dict(self) -> dict[str, Any]:
        field = {"field": self.field} if self.field else {}
        return {"code": self.code, "message": self.message, **field, **self.details}


class Invalid(AppError):
    pass


class Forbidden(AppError):
    status = 403
    code = "permission_denied"


class NotFound(AppError):
    status = 404
    code = "not_found"


class RequestTimeout(AppError):
    status = 408
    code = "request_timeout"


class Conflict(AppError):
    status = 409
    code = "conflict"


class TooLarge(AppError):
    status = 413
    code = "too_large"


class LimitReached(AppError):
    status = 429
    code = "rate_limited"


class Unavailable(AppError):
    status = 503
    code = "unavailable"


def _encodable(text: str) -> str:
    """An error may quote its input, and UTF-8 has no form for a lone surrogate."""
    return text.encode(errors="backslashreplace").decode()

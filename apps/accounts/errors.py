from apps.core.errors import AppError


class BadCredentials(AppError):
    status = 401
    code = "invalid_token"

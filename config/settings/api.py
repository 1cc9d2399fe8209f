from corsheaders.defaults import default_headers

from config import env

RATE_LIMIT = env.rate("RATE_LIMIT", "600/min")
SIGN_IN_LIMIT = env.rate("SIGN_IN_LIMIT", "10/hour")
DAILY_TOKEN_BUDGET = env.integer("DAILY_TOKEN_BUDGET", 0)
PROXIES = env.integer("PROXIES", 0, high=10)

CORS_ALLOWED_ORIGINS = env.items("CORS_ORIGINS")
CORS_ALLOW_HEADERS = (
    *default_headers,
    "cache-control",
    "idempotency-key",
    "x-chat-id",
    "x-on-behalf-of",
    "x-depthaware-instructions",
)
CORS_EXPOSE_HEADERS = ["retry-after", "x-request-id", "x-visitor-token"]
CORS_URLS_REGEX = r"^/(api/|v1/|mcp).*$"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.accounts.authentication.ApiKeyAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["apps.accounts.limits.RequestRateThrottle"],
    "DEFAULT_PARSER_CLASSES": ["apps.core.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "apps.core.api.parsers.AlwaysJSON",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "apps.core.api.pagination.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "apps.core.api.error_responses.handle_exception",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "depthaware",
    "DESCRIPTION": "Answers from a cache first, a model next, and your documents on consent.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "DocumentStatusEnum": "apps.vault.models.Status",
        "EntryStatusEnum": "apps.encyclopedia.models.Status",
    },
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        # Last, since the hook above rebuilds the components.
        "apps.core.api.error_responses.add_to_schema",
    ],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

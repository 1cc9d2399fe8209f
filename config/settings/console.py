from config import env

FAQ_FILE_MAX_BYTES = env.integer("FAQ_FILE_MAX_MB", 10, low=1) * 1024 * 1024
FAQ_REVIEW_DAYS = env.integer("FAQ_REVIEW_DAYS", 90, low=1, high=3650)
CANDIDATE_ASKS = env.integer("CANDIDATE_ASKS", 10, low=1)
CANDIDATE_DAYS = env.integer("CANDIDATE_DAYS", 90, low=1, high=3650)

# For a million tokens. They are placeholders: set your own vendor's.
CURRENCY = env.text("CURRENCY", "$")
_INPUT, _FAST_INPUT = env.number("PRICE_INPUT", 3), env.number("PRICE_FAST_INPUT", 1)
TOKEN_PRICES = {
    "input": _INPUT,
    "output": env.number("PRICE_OUTPUT", 15),
    "cached_input": env.number("PRICE_CACHED_INPUT", _INPUT / 10),
    "cache_write": env.number("PRICE_CACHE_WRITE", _INPUT * 1.25),
    "fast_input": _FAST_INPUT,
    "fast_output": env.number("PRICE_FAST_OUTPUT", 5),
    "fast_cached_input": env.number("PRICE_FAST_CACHED_INPUT", _FAST_INPUT / 10),
    "fast_cache_write": env.number("PRICE_FAST_CACHE_WRITE", _FAST_INPUT * 1.25),
}

_INDIGO = {
    "50": "#eef2ff",
    "100": "#e0e7ff",
    "200": "#c7d2fe",
    "300": "#a5b4fc",
    "400": "#8f9bfa",
    "500": "#818cf8",
    "600": "#4f46e5",
    "700": "#4338ca",
    "800": "#3730a3",
    "900": "#312e81",
    "950": "#1e1b4b",
}

UNFOLD = {
    "SITE_TITLE": "depthaware",
    "SITE_HEADER": "depthaware",
    "SITE_SUBHEADER": "Curation console",
    "SITE_SYMBOL": "layers",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/console/icon.svg"}],
    "STYLES": [
        "/static/console/console.css",
        "/static/console/dashboard.css",
        "/static/console/narrow.css",
    ],
    "SCRIPTS": ["/static/console/console.js"],
    "COLORS": {"primary": _INDIGO},
    "DASHBOARD_CALLBACK": "apps.console.dashboard.report.add_dashboard",
    "SIDEBAR": {"navigation": "apps.console.admin.sidebar.sidebar"},
}

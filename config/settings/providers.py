import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from config import env

ANTHROPIC_API_KEY = os.environ.get("ANTHROPIC_API_KEY", "").strip()
ANTHROPIC_BASE_URL = os.environ.get("ANTHROPIC_BASE_URL", "").strip() or "https://api.anthropic.com"
OPENAI_API_KEY = os.environ.get("OPENAI_API_KEY", "").strip()
OPENAI_BASE_URL = os.environ.get("OPENAI_BASE_URL", "").strip() or "https://api.openai.com/v1"
COMPATIBLE_URL = env.text("COMPATIBLE_URL")
COMPATIBLE_KEY = env.text("COMPATIBLE_KEY")
# Ollama's default. Past it, that server drops the oldest messages and says nothing.
COMPATIBLE_CONTEXT_TOKENS = env.integer("COMPATIBLE_CONTEXT_TOKENS", 4096, low=1024)

_STRONG_TIER = {"anthropic": "anthropic:claude-sonnet-5-6", "openai": "openai:gpt-6.2-sol"}
_CHEAP_TIER = {"anthropic": "anthropic:claude-haiku-5-5", "openai": "openai:gpt-6-luna"}
_NEEDS = {
    "anthropic": ("ANTHROPIC_API_KEY", ANTHROPIC_API_KEY),
    "openai": ("OPENAI_API_KEY", OPENAI_API_KEY),
    "compatible": ("DEPTHAWARE_COMPATIBLE_URL", COMPATIBLE_URL),
}


def _checked(setting: str, value: str, vendors: tuple[str, ...], expected: str) -> str:
    vendor, _, name = value.partition(":")
    vendor, name = vendor.strip().lower(), name.strip()
    if vendor not in vendors or not name:
        env.reject(setting, expected)
    if vendor in _NEEDS and not _NEEDS[vendor][1]:
        needed = _NEEDS[vendor][0]
        raise ImproperlyConfigured(f"{env.PREFIX}{setting} names {value}, which needs {needed}.")
    return f"{vendor}:{name}"


def _model(setting: str, value: str) -> str:
    expected = "anthropic:NAME, openai:NAME, compatible:NAME or none"
    return "none" if value.lower() == "none" else _checked(setting, value, tuple(_NEEDS), expected)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


if COMPATIBLE_URL and not _is_web_address(COMPATIBLE_URL):
    env.reject("COMPATIBLE_URL", "an address such as http://localhost:11434/v1")

_default_model = next((model for v, model in _STRONG_TIER.items() if _NEEDS[v][1]), "none")
MODEL = _model("MODEL", env.text("MODEL", _default_model))
_default_fast_model = _CHEAP_TIER.get(MODEL.partition(":")[0], MODEL)
FAST_MODEL = _model("FAST_MODEL", env.text("FAST_MODEL", _default_fast_model))
COUNCIL = [_model("COUNCIL", seat) for seat in env.items("COUNCIL")]
EMBEDDER = _checked(
    "EMBEDDER",
    env.text("EMBEDDER", "local:Xenova/all-MiniLM-L6-v2"),
    ("local", "openai", "compatible"),
    "local:NAME, openai:NAME or compatible:NAME",
)
_verifier = env.text("VERIFIER", "cross-encoder/nli-deberta-v3-xsmall")
# Empty if it is switched off.
VERIFIER = "" if _verifier.lower() in {"off", "none", "false", "no", "0"} else _verifier

MODEL_SECONDS = env.number("MODEL_SECONDS", 120.0, low=0.1)
MODEL_RETRIES = env.integer("MODEL_RETRIES", 2, high=10)
MAX_REPLY_TOKENS = env.integer("MAX_REPLY_TOKENS", 4096, low=1)
# Vendors count hidden reasoning toward the output limit, so this is added to it.
THINKING_TOKENS = env.integer("THINKING_TOKENS", 4096)
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
# Empty leaves it to the model.
ANSWER_EFFORT = env.text("ANSWER_EFFORT").lower()
if ANSWER_EFFORT not in {"", *_EFFORTS}:
    env.reject("ANSWER_EFFORT", f"one of {', '.join(_EFFORTS)}")

EMBEDDING_SECONDS = env.number("EMBEDDING_SECONDS", 60.0, low=0.1)
QUERY_EMBEDDING_SECONDS = env.number("QUERY_EMBEDDING_SECONDS", 2.0, low=0.01)
EMBEDDING_THREADS = env.integer("EMBEDDING_THREADS", min(4, os.cpu_count() or 1), low=1)
# How much of a text the embedder reads; 0 takes the model's own figure.
EMBEDDER_MAX_TOKENS = env.integer("EMBEDDER_MAX_TOKENS", 0)
# A compatible server cannot be asked which scripts its embedder reads.
EMBEDDER_IS_MULTILINGUAL = env.flag("EMBEDDER_IS_MULTILINGUAL", False)

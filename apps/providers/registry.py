"""The models that the settings name."""

from collections.abc import Callable
from functools import cache

from django.conf import settings

from apps.providers.chat.anthropic_messages import AnthropicMessages
from apps.providers.chat.chat_completions import ChatCompletions
from apps.providers.chat.dialect import Dialect
from apps.providers.chat.model import RemoteModel
from apps.providers.chat.openai_responses import OpenAIResponses
from apps.providers.embedding.local import LocalEmbedder
from apps.providers.embedding.remote import RemoteEmbedder
from apps.providers.local.loading import OnFirstUse
from apps.providers.remote.servers import Server, server_of
from apps.providers.types import ChatModel, Embedder
from apps.providers.verifier import installation
from apps.providers.verifier.model import Verifier

_DIALECTS: dict[str, Callable[[], Dialect]] = {
    "anthropic": AnthropicMessages,
    "openai": OpenAIResponses,
    "compatible": ChatCompletions,
}


def main_model() -> ChatModel | None:
    return _named(settings.MODEL)


def fast_model() -> ChatModel | None:
    return _named(settings.FAST_MODEL)


def council_models() -> list[ChatModel]:
    return [model for seat in settings.COUNCIL if (model := _named(seat))]


def context_tokens(model: ChatModel) -> int | None:
    """How much the model reads. None for a vendor's: they read plenty, and refuse what is more."""
    return int(settings.COMPATIBLE_CONTEXT_TOKENS) if model.id.startswith("compatible:") else None


def embedder() -> Embedder:
    vendor = settings.EMBEDDER.partition(":")[0]
    server = None if vendor == "local" else server_of(vendor)
    return _embedder(settings.EMBEDDER, server, settings.EMBEDDER_MAX_TOKENS)


def verifier() -> Verifier | None:
    """None if it is switched off, or not there yet."""
    return verifier_loader(settings.VERIFIER).get() if settings.VERIFIER else None


def is_verifier_due() -> bool:
    return bool(settings.VERIFIER) and not installation.is_fetched(settings.VERIFIER)


def fetch_verifier() -> None:
    if is_verifier_due():
        installation.fetch(settings.VERIFIER)


@cache
def verifier_loader(name: str) -> OnFirstUse[Verifier]:
    return OnFirstUse(lambda: installation.load(name), pause_seconds=1)


def _named(model_id: str) -> ChatModel | None:
    if model_id == "none":
        return None
    return _chat_model(model_id, server_of(model_id.partition(":")[0]))


@cache
def _chat_model(model_id: str, server: Server) -> ChatModel:
    return RemoteModel(model_id, server, _DIALECTS[server.vendor]())


@cache
def _embedder(model_id: str, server: Server | None, max_tokens: int) -> Embedder:
    if server is None:
        return LocalEmbedder(model_id.partition(":")[2], max_tokens=max_tokens)
    return RemoteEmbedder(model_id, server, max_tokens=max_tokens)

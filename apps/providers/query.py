import logging
from functools import cached_property

from django.conf import settings

from apps.core.vectors import Vector
from apps.language.courtesies import without_courtesies
from apps.language.normalize import question_hash
from apps.language.spelling import respelt
from apps.providers import registry
from apps.providers.types import ModelError

logger = logging.getLogger(__name__)


def plain(question: str) -> str:
    """Without greeting or sign-off, and with a guess at each misspelt word."""
    return respelt(without_courtesies(question), may_be_a_term)


def may_be_a_term(word: str) -> bool:
    """The verifier's vocabulary has the drugs, programs and names that the dictionary lacks."""
    verifier = registry.verifier()
    return verifier is None or verifier.knows(word)


def is_rare(word: str) -> bool:
    """Whether the verifier has to read it in pieces."""
    verifier = registry.verifier()
    return verifier is not None and not verifier.knows(word)


class Query:
    """A question that every layer shares, so that it is embedded at most once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.embedder = registry.embedder()

    @cached_property
    def hash(self) -> str:
        return question_hash(self.text)

    @cached_property
    def vector(self) -> Vector | None:
        """None if the embedder fails or hangs; callers go on without vectors."""
        return self._embed(self.text)

    @cached_property
    def plain_text(self) -> str:
        return plain(self.text)

    @cached_property
    def gist(self) -> Vector | None:
        """The vector of the plain text, by which questions are matched and stored."""
        return self.vector if self.plain_text == self.text else self._embed(self.plain_text)

    def adopt(self, vector: Vector, embedder_id: str) -> "Query":
        """Take a stored vector of the same question in place of computing one."""
        if embedder_id == self.embedder.id:
            self.vector = self.gist = vector
        return self

    def _embed(self, text: str) -> Vector | None:
        try:
            deadline = settings.QUERY_EMBEDDING_SECONDS
            vector: Vector = self.embedder.embed([text], deadline_seconds=deadline)[0]
        except ModelError as error:
            logger.warning("Could not embed a question: %s", error.code)
            return None
        return vector

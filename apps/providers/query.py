import logging
from functools import cached_property

from django.conf import settings

from apps.core.vectors import Vector
from apps.language.normalize import question_hash
from apps.providers import registry
from apps.providers.types import ModelError

logger = logging.getLogger(__name__)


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
        try:
            deadline = settings.QUERY_EMBEDDING_SECONDS
            vector: Vector = self.embedder.embed([self.text], deadline_seconds=deadline)[0]
        except ModelError as error:
            logger.warning("Could not embed a question: %s", error.code)
            return None
        return vector

    def adopt(self, vector: Vector, embedder_id: str) -> "Query":
        """Take a stored vector of the same question in place of computing one."""
        if embedder_id == self.embedder.id:
            self.vector = vector
        return self

"""Scores an answer on evidence that anyone can check, with no model call."""

from apps.encyclopedia.integrity.scoring import Integrity, score

__all__ = ["Integrity", "score"]

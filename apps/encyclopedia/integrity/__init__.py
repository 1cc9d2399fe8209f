"""Scores an answer on evidence that anyone can check, with no call to a chat model."""

from apps.encyclopedia.integrity.scoring import Integrity, Material, score

__all__ = ["Integrity", "Material", "score"]

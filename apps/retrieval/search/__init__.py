"""Finds passages, by their terms and by their vectors."""

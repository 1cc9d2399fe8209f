"""Decides whether two questions have one answer. Pure rules and small numpy models."""

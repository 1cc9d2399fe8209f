"""Answers a question from the passages that search finds."""

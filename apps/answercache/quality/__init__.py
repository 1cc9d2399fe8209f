"""Counts hits and votes, measures the wrong ones, and holds the matchers to the budget."""

"""Shared libraries. Each is a vault, held by an account of its own, that many may read."""

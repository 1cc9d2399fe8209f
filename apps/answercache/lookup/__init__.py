"""Finds a known answer. Each tier proposes candidates, and `admission` decides for all."""

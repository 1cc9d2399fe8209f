"""Turning waiting revisions into chunks, whatever fails on the way. Start at `job`."""

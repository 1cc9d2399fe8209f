"""Bytes to text, tables, records and documents. No models, and no settings."""

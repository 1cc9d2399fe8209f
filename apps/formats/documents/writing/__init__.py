"""What the readers of formatted text share: they say what they meet, and these write blocks."""

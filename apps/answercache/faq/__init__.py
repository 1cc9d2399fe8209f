"""The global entries: what staff do to them, and the matcher that is fitted to them."""

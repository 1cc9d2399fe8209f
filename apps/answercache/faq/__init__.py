"""What staff do to global entries: edit, import, export and seed them."""

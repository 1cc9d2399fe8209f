"""Which documents bear on a question, from the inventory alone."""

"""A few real calls to the configured models, through the code that answers questions."""

"""Words, terms, sentences and the grammar of requests. No models, and no settings."""

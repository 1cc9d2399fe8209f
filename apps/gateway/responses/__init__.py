"""The Responses API, as a translation to and from Chat Completions."""

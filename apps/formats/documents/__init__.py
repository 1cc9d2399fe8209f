"""The text of an uploaded file. `sandbox` is the way in."""

"""The text of an uploaded file. `sandbox.extract_bounded` is the way in."""

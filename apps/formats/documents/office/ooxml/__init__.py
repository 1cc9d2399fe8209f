"""Word and PowerPoint files. Names are matched without their namespace, which Strict changes."""

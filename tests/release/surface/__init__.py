"""What programs can depend on. Each section maps a name to a list of facts about it."""

class StartupError(Exception):
    """Something cannot start. The message names the cause and the remedy, and is shown as it is."""

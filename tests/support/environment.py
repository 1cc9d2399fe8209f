import os

SETTING_PREFIXES = ("DEPTHAWARE_", "ANTHROPIC_", "OPENAI_", "DATABASE_URL", "REDIS_URL")
# These only say where downloads come from and where they are kept.
DOWNLOAD_SETTINGS = ("DEPTHAWARE_SERVERS_DIR", "DEPTHAWARE_CONDA_CHANNEL")


def clean_environment(home):
    """The environment without the developer's own settings, keys and .env file."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in DOWNLOAD_SETTINGS or not name.startswith(SETTING_PREFIXES)
    }
    return kept | {"DEPTHAWARE_HOME": str(home), "DEPTHAWARE_ENV_FILE": os.devnull}

"""Settings, one module a subject. docs/configuration.md lists those read from the environment."""

import config.env  # noqa: F401 (reads .env before any setting)
from config.settings.api import *
from config.settings.awareness import *
from config.settings.cache import *
from config.settings.celery import *
from config.settings.chat import *
from config.settings.console import *
from config.settings.encyclopedia import *
from config.settings.gateway import *
from config.settings.identity import *
from config.settings.providers import *
from config.settings.research import *
from config.settings.services import *
from config.settings.vault import *
from config.settings.web import *

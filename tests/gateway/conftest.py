from tests.chat.conftest import assistant, lease  # noqa: F401

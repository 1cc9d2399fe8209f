import openai
import pytest

from apps.accounts.keys import create_key
from tests.chat.conftest import assistant, lease  # noqa: F401


@pytest.fixture
def sdk(live_server, user):
    options = {"base_url": f"{live_server.url}/v1", "max_retries": 0}
    with openai.OpenAI(api_key=create_key(user=user), **options) as client:
        yield client

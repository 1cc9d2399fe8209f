import os
import shutil
import subprocess

import httpx2
import pytest

from apps.accounts.keys import create_key
from tests.chat.support import GENERAL
from tests.support.live import eventually, free_port
from tests.support.model_server import Say
from tests.support.optional import lacking

# Buffering and compression on, as an operator who has not thought of streams would leave them.
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; gzip on; gzip_types *; gzip_proxied any;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
    uwsgi_temp_path t; scgi_temp_path t;
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {upstream}; }} }}
}}
"""
BODIES = {
    "/api/v1/ask": {"question": GENERAL},
    "/v1/chat/completions": {"model": "quick", "messages": [{"role": "user", "content": GENERAL}]},
}


@pytest.fixture
def proxy(live_server, tmp_path):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not nginx:
        lacking("This test needs nginx on PATH.")
    port, upstream = free_port(), live_server.url.replace("localhost", "127.0.0.1")
    (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(port=port, upstream=upstream))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually((tmp_path / "nginx.pid").exists)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.mark.parametrize("path", BODIES)
def test_pieces_arrive_as_they_are_made_and_a_disconnect_stops_the_model(
    proxy, user, model, settings, path
):
    settings.HEARTBEAT_SECONDS = 0.2
    # The model never finishes, so its first words can only arrive if nothing holds them back.
    model.say(Say("Sunlight scatters in air", hang_after=2))
    headers = {"Authorization": f"Bearer {create_key(user=user)}", "Accept-Encoding": "gzip"}
    body = {**BODIES[path], "stream": True}

    with httpx2.stream("POST", proxy + path, json=body, headers=headers, timeout=30) as response:
        assert any("Sunlight" in line for line in response.iter_lines())
    assert model.requests[0].disconnected.wait(30)

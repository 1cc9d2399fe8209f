import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rest_framework.test import APIClient

from tests.accounts.factories import ORIGIN

RETURNS = "You can return a kettle within 30 days of delivery for a full refund."
KETTLE = "How many days do I have to return a kettle?"
UNKNOWN = "Who composed the opera Tosca?"


class Guest:
    """Calls a site's routes as the widget does, and keeps the token that it is given."""

    def __init__(self, site, *, token="", origin=ORIGIN, address="192.0.2.1"):
        self.url, self.token = f"/api/v1/sites/{site.pk}", token
        self.client = APIClient(REMOTE_ADDR=address, **({"HTTP_ORIGIN": origin} if origin else {}))

    def send(self, method, path, body=None, **headers):
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        url = path if path.startswith("/") else f"{self.url}/{path}".rstrip("/")
        response = getattr(self.client, method)(url, body, format="json", headers=headers)
        self.token = response.get("X-Visitor-Token", self.token)
        return response

    def ask(self, question, **fields):
        return self.send("post", "ask", {"question": question, **fields})

    def answer(self, question, **fields):
        response = self.ask(question, **fields)
        assert response.status_code == 200, response.json()
        return response.json()


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


class _HostHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        if self.server.policy:
            self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write((page or "").encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def host_server():
    """Somebody's own web site, on a loopback origin of its own. Fill in `pages` by path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _HostHandler) as server:
        server.pages, server.policy = {}, ""
        server.origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

"""One user of a running server."""

import secrets

import httpx2

from tests.support.live import eventually

# Recovery takes at most a 30 s lease and a 20 s sweep. The rest is for slow machines.
RECOVERY_SECONDS = 120


class Client(httpx2.Client):
    def __init__(self, url, key, user=None):
        headers = {"Authorization": f"Bearer {key}"} | ({"X-On-Behalf-Of": user} if user else {})
        super().__init__(base_url=f"{url}/api/v1/", headers=headers, timeout=60, trust_env=False)

    def ask(self, question, **fields):
        return self.post("ask", json={"question": question, **fields})

    def answer(self, question, **fields):
        return self.ask(question, **fields).raise_for_status().json()

    def add(self, title, text):
        """The new document's path."""
        reply = self.post("documents", json={"title": title, "text": text}).raise_for_status()
        return f"documents/{reply.json()['id']}"

    def wait_for(self, path, *statuses):
        def document():
            found = self.get(path).json()
            return found if found.get("status") in statuses else None

        return eventually(document, RECOVERY_SECONDS)


def new_user():
    return secrets.token_hex(8)


def health(url):
    try:
        return httpx2.get(f"{url}/healthz", timeout=60, trust_env=False).json()
    except httpx2.TransportError as error:
        raise ConnectionError from error


def wait_until_healthy(url):
    eventually(lambda: health(url)["status"] == "ok", RECOVERY_SECONDS)

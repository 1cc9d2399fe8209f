from rest_framework.test import APIClient


def bearer(secret, **headers):
    client = APIClient(HTTP_AUTHORIZATION=f"Bearer {secret}", **headers)
    client.default_format = "json"
    return client


def whoami(secret, **headers):
    return bearer(secret, **headers).get("/api/v1/me")


def statuses_on_every_interface(client):
    chat = {"model": "quick", "messages": [{"role": "user", "content": "Who are you?"}]}
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    responses = [
        client.get("/api/v1/me"),
        client.post("/v1/chat/completions", chat),
        client.post("/mcp", listing, HTTP_ACCEPT="application/json, text/event-stream"),
    ]
    return {response.status_code for response in responses}

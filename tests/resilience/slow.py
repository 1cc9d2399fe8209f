"""A client that sends and reads only as fast as a test tells it to."""

import json
import select
import socket
from http.client import HTTPResponse

JSON = "application/json"
FORM = "multipart/form-data; boundary=b"


class SlowClient:
    def __init__(self, port):
        self.socket = socket.socket()
        # Small, so that a reply that nobody reads soon backs up into the server.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * 1024)
        self.socket.settimeout(30)
        self.socket.connect(("127.0.0.1", port))
        self.send = self.socket.sendall
        self.close = self.socket.close

    def begin(self, method, path, headers):
        lines = [f"{method} {path} HTTP/1.1", "Host: 127.0.0.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.send("\r\n".join([*lines, "", ""]).encode())
        return self

    def has_reply(self, seconds=0):
        return bool(select.select([self.socket], [], [], seconds)[0])

    def reply(self):
        response = HTTPResponse(self.socket)
        response.begin()
        return response

    def refusal(self):
        response = self.reply()
        return response.status, json.load(response)["error"]["code"]


def form_with(content, name="notes.txt"):
    opening = f'--b\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return opening.encode() + content + b"\r\n--b--\r\n"

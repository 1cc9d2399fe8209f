"""A scripted model on loopback, for tests and benchmarks. The real SDKs talk to it.

with ModelServer() as server, override_settings(**server.settings()):
    server.say("First reply", {"verdict": "applies"}, Say(status=500))
"""

import json
import math
import select
import socket
import threading
import time
import zlib
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from django.conf import settings
from django.db import connections

from tests.support.model_formats import FORMATS
from tests.support.model_script import Asked, Say, call_tool

__all__ = ["Asked", "ModelServer", "Say", "call_tool", "hashed_vector"]

_ports_used = set()


def hashed_vector(text, width=384):
    """Texts that share words are near each other."""
    vector = np.full(width, 1e-3)
    for word in text.lower().split():
        vector[zlib.crc32(word.encode()) % width] += 1
    return vector


class ModelServer:
    """Replies come from the queue, then from `handler(asked)`, then from `default`."""

    def __init__(self, handler=None):
        self.handler = handler
        self.default = "A scripted answer."
        self.requests = []
        self.embed = hashed_vector
        # Given the request, it may return a Say that delays or fails it.
        self.embedding_handler = None
        self.embedding_requests = []
        self.is_closed = False
        self._queue = deque()
        self._http = _on_a_new_port()
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_closed = True
        self._http.shutdown()
        self._http.server_close()

    def say(self, *replies):
        self._queue.extend(replies)

    def settings(self, vendor="compatible"):
        """Django settings that make this server the models `main` and `fast`."""
        return {
            "MODEL": f"{vendor}:main",
            "FAST_MODEL": f"{vendor}:fast",
            "COMPATIBLE_URL": f"{self.url}/v1",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "scripted-openai-key",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "scripted-anthropic-key",
        }

    def environment(self):
        """The same, for another process."""
        names = ("MODEL", "FAST_MODEL", "COMPATIBLE_URL")
        return {f"DEPTHAWARE_{name}": self.settings()[name] for name in names}

    def reply_to(self, asked):
        self.requests.append(asked)
        with suppress(IndexError):
            return Say.of(self._queue.popleft())
        try:
            reply = self.handler(asked) if self.handler else None
        finally:
            # A handler may use the database on this thread. A benchmark's process has none.
            if settings.configured:
                connections.close_all()
        return Say.of(self.default if reply is None else reply)

    def embeddings_for(self, asked):
        self.embedding_requests.append(asked)
        say = (self.embedding_handler and self.embedding_handler(asked)) or Say()
        vectors = [np.asarray(self.embed(text)).tolist() for text in asked.body["input"]]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return say, {"object": "list", "model": asked.model, "data": data}


def _on_a_new_port():
    """Adapters remember what they learn of an address, and the system hands ports out again."""
    while (http := _Http(("127.0.0.1", 0), _Exchange)).server_port in _ports_used:
        http.server_close()
    _ports_used.add(http.server_port)
    return http


class _Http(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if script.is_closed:
            raise ConnectionAbortedError
        if self.path == "/v1/embeddings":
            asked = Asked("embeddings", headers, body)
            self._respond(asked, *script.embeddings_for(asked), events=None)
        elif wire := FORMATS.get(self.path):
            asked = wire.read(headers, body)
            say = script.reply_to(asked)
            streams = asked.is_stream if say.stream is None else say.stream
            events = wire.events(asked, say) if streams else None
            self._respond(asked, say, wire.whole(asked, say), events)
        else:
            self._send(404, {"error": {"message": "No such route."}})

    def _respond(self, asked, say, whole, events):
        try:
            self._pause(math.inf if say.hang else say.delay)
            if say.wait_for:
                self._pause(math.inf, until=say.wait_for)
            if say.status != 200:
                error = {"type": "error", "error": {"type": "api_error", "message": say.error}}
                self._send(say.status, say.body or error, say.retry_after)
            elif say.body is not None:
                self._send(200, say.body)
            elif events:
                self._stream(say, events)
            else:
                self._send_unless_broken(say, whole)
        except ConnectionError:
            asked.disconnected.set()
            raise

    def _send_unless_broken(self, say, whole):
        writing = say.piece_delay * len(say.pieces)
        self._pause(writing if say.hang_after is None else math.inf)
        if say.drop_after is None and say.end_after is None:
            self._send(200, whole)
        else:
            self.close_connection = True

    def _send(self, status, body, retry_after=None):
        is_html = isinstance(body, str)
        content = (body if is_html else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_html else "application/json")
        self.send_header("Content-Length", str(len(content)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, say, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        sent = 0
        for is_piece, name, data in events:
            if sent == say.drop_after:
                self.close_connection = True
                return
            if sent == say.end_after:
                break
            self._pause(math.inf if sent == say.hang_after else say.piece_delay * is_piece)
            label = f"event: {name}\n" if name else ""
            self._chunk(f"{label}data: {data if isinstance(data, str) else json.dumps(data)}\n\n")
            sent += is_piece
        self._chunk("")

    def _chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def _pause(self, seconds, until=None):
        """Wait, and notice meanwhile if the client hangs up."""
        end, look_every = time.monotonic() + seconds, 0.01 if until else 0.25
        while (left := end - time.monotonic()) > 0 and not (until and until.is_set()):
            is_readable, _, _ = select.select([self.connection], [], [], min(left, look_every))
            has_left = is_readable and not self.connection.recv(1, socket.MSG_PEEK)
            if has_left or self.server.script.is_closed:
                raise ConnectionAbortedError

"""The address that the web server listens on."""

import errno
import socket
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import dataclass

from apps.runtime.errors import StartupError

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def local(self) -> "Address":
        """Where this machine reaches the server."""
        return Address(_LOOPBACK_FOR.get(self.host, self.host), self.port)

    def require_free(self) -> None:
        error = self._bind_error()
        if error and error.errno == errno.EADDRINUSE:
            raise StartupError(
                f"Port {self.port} is taken. Stop what uses it, or choose another: "
                "--port N, or `make run PORT=N`."
            )
        if error:
            raise StartupError(f"Cannot listen on {self}: {error.strerror}. See --host and --port.")

    def _bind_error(self) -> OSError | None:
        with socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((self.host, self.port))
            except OSError as error:
                return error
        return None


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to other machines")
    parser.add_argument("--port", type=_port, default=8000)


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)

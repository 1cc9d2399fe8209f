"""What hosting services put before us: a pooler, TLS with a private CA, and few rights."""

import os
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from apps.runtime.embedded.binaries import installed_programs
from tests.resilience.processes import running
from tests.support.live import eventually, free_port
from tests.support.optional import lacking

# Taking sessions in turn makes anything that was left in one go missing at once.
PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = users.txt
pool_mode = transaction
default_pool_size = {sessions}
server_round_robin = 1
"""


@contextmanager
def pgbouncer(folder, url, *, sessions):
    """Yields the URL of the same database and user, through it."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        lacking("This test needs pgbouncer on PATH.")
    server, port = urlsplit(url), free_port()
    configuration = PGBOUNCER.format(server_port=server.port, port=port, sessions=sessions)
    (folder / "pgbouncer.ini").write_text(configuration)
    (folder / "users.txt").write_text(f'"{server.username}" ""\n')
    as_user = ["--user", "nobody"] if os.geteuid() == 0 else []
    with running([program, *as_user, "pgbouncer.ini"], log := folder / "pgbouncer.log"):
        eventually(lambda: "process up" in log.read_text())
        yield url.replace(f":{server.port}/", f":{port}/")


@contextmanager
def tls_redis(folder):
    """Yields its port. Its certificate is for `localhost`, signed by the CA in `ca.pem`."""
    _write_certificates(folder)
    port = free_port()
    command = [
        *(installed_programs() / "redis-server", "--bind", "127.0.0.1", "--save", ""),
        *("--port", 0, "--tls-port", port, "--tls-auth-clients", "no"),
        *("--tls-cert-file", "server.pem", "--tls-key-file", "server.key"),
        *("--requirepass", "p@ss/word"),
    ]
    with running(command, log := folder / "redis.log"):
        eventually(lambda: "Ready to accept" in log.read_text())
        yield port


def _write_certificates(folder):
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    # All that Python 3.13's strict checks ask of a CA.
    may_sign = x509.KeyUsage(*[False] * 5, True, True, False, False)
    ca = _certificate("Test CA", ca_key, ca_key, x509.BasicConstraints(True, None), may_sign)
    host = x509.SubjectAlternativeName([x509.DNSName("localhost")])
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "ca.pem").write_bytes(ca)
    (folder / "server.pem").write_bytes(_certificate("Test Redis", key, ca_key, host))
    (folder / "server.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )


def _certificate(subject, key, ca_key, *extensions):
    builder = (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={subject}"))
        .issuer_name(x509.Name.from_rfc4514_string("CN=Test CA"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime.now(UTC) - timedelta(days=1))
        .not_valid_after(datetime.now(UTC) + timedelta(days=1))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), False
        )
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=True)
    return builder.sign(ca_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

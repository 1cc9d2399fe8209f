"""An OpenID Connect provider on loopback."""

import json
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

AUDIENCE = "depthaware"


@cache
def private_key(name):
    if name.startswith("ec"):
        return ec.generate_private_key(ec.SECP256R1())
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _algorithm(name):
    return "ES256" if name.startswith("ec") else "RS256"


def public_jwk(name):
    algorithm = jwt.get_algorithm_by_name(_algorithm(name))
    numbers = algorithm.to_jwk(private_key(name).public_key(), as_dict=True)
    return {**numbers, "kid": name, "use": "sig"}


class Issuer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/realm"
        self.description = {"issuer": self.url, "jwks_uri": f"{self.url}/certs"}
        self.status, self.fetches, self.on_fetch = 200, 0, lambda: None
        self.publish("first")
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, *names):
        self.key_set = json.dumps({"keys": [public_jwk(name) for name in names]})

    def claims(self, **changes):
        usual = {"iss": self.url, "aud": AUDIENCE, "sub": "u1", "exp": int(time.time()) + 600}
        return {name: value for name, value in (usual | changes).items() if value is not None}

    def token(self, key="first", *, kid=None, **changes):
        payload, headers = json.dumps(self.claims(**changes)).encode(), {"kid": kid or key}
        return jwt.PyJWS().encode(payload, private_key(key), _algorithm(key), headers)

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, body = self.server, json.dumps(self.server.description)
        if self.path != "/realm/.well-known/openid-configuration":
            issuer.fetches += 1
            issuer.on_fetch()
            body = issuer.key_set
        self.send_response(issuer.status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass

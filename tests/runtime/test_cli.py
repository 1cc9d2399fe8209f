import socket

import pytest


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEPTHAWARE_RATE_LIMIT", "fast"),
        ("DEPTHAWARE_OIDC_ISSUER", "login.example.com"),
        ("DEPTHAWARE_HOME", "/dev/null/home"),
        ("DATABASE_URL", "mysql://me:hunter2@localhost/depthaware"),
        ("DATABASE_URL", "postgres://me:hunter2@localhost:port/depthaware"),
        ("DATABASE_URL", "postgres://me:hunter2@localhost"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "rediss://:hunter2@localhost?ssl_ca_certs=/dev/null"),
        ("REDIS_URL", "rediss://:hunter2@localhost?ssl_cert_reqs=perhaps"),
        ("REDIS_URL", "redis://:hunter2@localhost?ssl_cert_reqs=required"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(install, name, value):
    install.environment[name] = value
    result = install.run("up", check=False)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert name in line
    assert "hunter2" not in line


def test_an_unreachable_database_is_named_and_nothing_embedded_starts(install):
    install.environment["DATABASE_URL"] = f"postgres://me:hunter2@127.0.0.1:{install.port}/name"
    install.environment["REDIS_URL"] = f"redis://127.0.0.1:{install.port}"
    [line] = install.run("create_api_key", "alice", check=False).stderr.splitlines()
    assert "Check DATABASE_URL" in line
    assert "hunter2" not in line
    assert not (install.home / "postgres").exists()


def test_a_taken_port_is_reported_before_anything_starts(install):
    with socket.create_server(("127.0.0.1", install.port)):
        result = install.run("up", "--port", install.port, check=False)
    assert f"Port {install.port} is taken" in result.stderr
    assert not (install.home / "postgres").exists()


def test_production_settings_pass_the_deployment_checks_without_services(install):
    install.environment |= {"DEPTHAWARE_HTTPS": "true", "DEPTHAWARE_ALLOWED_HOSTS": "example.com"}
    result = install.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in result.stdout
    assert not (install.home / "postgres").exists()

import io
import subprocess
import sys
from pathlib import Path

from django.core.management import call_command

from apps.accounts.keys import create_key
from tests.chat.support import DEPOSIT, ask

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def test_the_schema_is_valid_and_has_no_warning(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


def test_every_route_states_the_error_shape(client, db):
    schema = client.get("/api/schema", {"format": "json"}).json()

    assert {"Error", "ErrorDetail"} <= set(schema["components"]["schemas"])
    for operations in schema["paths"].values():
        assert all({"4XX", "5XX"} < set(each["responses"]) for each in operations.values())


def test_its_page_loads_nothing_from_elsewhere(client, db):
    html = client.get("/api/docs").content.decode()

    assert "/static/drf_spectacular_sidecar/" in html
    assert 'src="http' not in html


def test_schemathesis_finds_no_server_error_and_no_mismatch(
    live_server, api, user, assistant, lease, settings, tmp_path
):
    settings.RATE_LIMIT = None
    user.is_staff = user.is_superuser = True
    user.save()
    ask(api, DEPOSIT)
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/schema"),
        *("--header", f"Authorization: Bearer {create_key(user=user)}", "--checks", CHECKS),
        *("--phases", "fuzzing", "--max-examples", "10", "--seed", "1"),
        # Seeding embeds the whole FAQ, which on a busy machine outlasts the default 10 s.
        *("--request-timeout", "120"),
        # Closing the account would turn every later request into a 401.
        *("--exclude-name", "DELETE /api/v1/me", "--suppress-health-check", "all"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    assert result.returncode == 0, result.stdout

import pytest
from psycopg import connect

from apps.runtime.errors import StartupError
from apps.runtime.postgres import external
from apps.runtime.postgres.connections import Connection

INSTALL_AN_OLD_ONE = """
    CREATE EXTENSION vector; UPDATE pg_extension SET extversion = '0.6.2' WHERE extname = 'vector'
"""


def complaint(database):
    with Connection.connect(database.url, autocommit=True) as connection:
        try:
            external.require_usable(connection)
        except StartupError as error:
            return str(error)
    return None


@pytest.fixture
def offer(database, server_folder):
    """Makes the server offer this version of pgvector, or none."""

    def only(version):
        folder = server_folder / database.name / "extension"
        folder.mkdir(parents=True)
        if version:
            (folder / "vector.control").write_text(f"default_version = '{version}'\n")
        setting = f"extension_control_path = '{folder.parent}'"
        database.administer(f"ALTER DATABASE {database.name} SET {setting}")

    return only


@pytest.mark.parametrize("command", ["up", "prepare", "migrate", "create_api_key alice"])
def test_a_command_says_in_one_line_who_must_create_the_extension(database, install, command):
    options = ["--port", install.port] if command == "up" else []
    result = install.run(*command.split(), *options, check=False)
    [line] = result.stderr.splitlines()

    assert result.returncode == 1
    assert line.endswith(f"in the database {database.name}: CREATE EXTENSION vector;")
    assert database.administer("SELECT FROM pg_tables WHERE schemaname = 'public'") == []


def test_such_a_database_can_still_be_looked_into(database, install):
    assert "[ ] 0001_initial" in install.run("showmigrations", "core").stdout


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ("SELECT", "permission denied"),
        ("CREATE EXTENSION vector; REVOKE ALL ON SCHEMA public FROM pg_database_owner", "tables"),
        ("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions", "does not see"),
    ],
)
def test_the_advice_works(database, state, cause):
    database.administer(state)
    problem, _, remedy = complaint(database).partition(f"in the database {database.name}: ")
    assert cause in problem

    database.administer(remedy)
    assert complaint(database) is None


def test_a_user_who_may_create_the_extension_is_left_to_the_migration(database):
    database.administer(f"ALTER ROLE {database.name} SUPERUSER")

    assert complaint(database) is None
    assert database.administer("SELECT FROM pg_extension WHERE extname = 'vector'") == []


@pytest.mark.parametrize(
    ("offered", "is_installed", "advice"),
    [
        (None, False, "Install pgvector 0.7 or later on it."),
        ("0.6.2", False, "0.6.2, and 0.7 or later is needed. Upgrade pgvector on the server."),
        ("0.6.2", True, "Upgrade pgvector on the server, then have"),
        ("0.7.0", True, "The server has 0.7.0, so have"),
        ("0.10.0", True, "The server has 0.10.0, so have"),
    ],
)
def test_a_missing_or_old_pgvector_is_named(database, offer, offered, is_installed, advice):
    if is_installed:
        database.administer(INSTALL_AN_OLD_ONE)
    offer(offered)

    assert advice in complaint(database)
    assert complaint(database).endswith("ALTER EXTENSION vector UPDATE;") == is_installed


def test_a_direct_connection_turns_off_only_its_own_jit_and_still_prepares(database):
    with Connection.connect(database.url, autocommit=True, prepare_threshold=0) as ours:
        external.keep_jit_off(ours)
        assert (ours.execute("SHOW jit").fetchone(), ours.prepare_threshold) == (("off",), 0)
    with connect(database.url) as theirs:
        assert theirs.execute("SHOW jit").fetchone() == ("on",)

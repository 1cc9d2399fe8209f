"""One zip file holds an embedded installation: its database, uploads and secret key."""

import os
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from apps.core.errors import Invalid
from apps.runtime import database
from apps.runtime.embedded.binaries import installed_programs
from config.home import Home

_DUMP = "database.sql"
_KEY = "secret_key"
_UPLOADS = "uploads"
_EMPTY_DATABASE = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"


def require_embedded() -> None:
    if not database.is_embedded() or settings.S3_BUCKET:
        raise Invalid(
            "This is for an embedded installation. With DATABASE_URL or an S3 bucket, "
            "use pg_dump and your storage's own tools."
        )


def write_backup(*, home: Home, target: Path) -> None:
    """Safe while the installation runs. `target` appears only when it is whole."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft, dump = Path(scratch, "backup.zip"), Path(scratch, _DUMP)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            # Before and after, so that files deleted or added during the dump are there too.
            _add_uploads(archive, home)
            _run(home, "pg_dump", "--no-owner", f"--file={dump}")
            _add_uploads(archive, home)
            archive.write(dump, _DUMP)
            archive.write(home.secret_key_file, _KEY)
        draft.chmod(0o600)
        draft.replace(target)


def restore_backup(*, home: Home, source: Path) -> None:
    """Replace what the home holds. A damaged backup changes nothing."""
    with tempfile.TemporaryDirectory(dir=home.path) as scratch:
        unpacked = Path(scratch)
        _unpack(source, unpacked)
        _run(
            home,
            *("psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"),
            *(f"--command={_EMPTY_DATABASE}", f"--file={unpacked / _DUMP}"),
        )
        (unpacked / _UPLOADS).mkdir(exist_ok=True)
        shutil.rmtree(home.uploads, ignore_errors=True)
        _move(unpacked / _UPLOADS, home.uploads, mode=0o700)
        _move(unpacked / _KEY, home.secret_key_file, mode=0o600)


def _move(source: Path, target: Path, *, mode: int) -> None:
    source.chmod(mode)
    source.replace(target)


def _add_uploads(archive: zipfile.ZipFile, home: Home) -> None:
    present = set(archive.namelist())
    for folder, _, files in os.walk(home.uploads):
        for path in (Path(folder, file) for file in files):
            name = f"{_UPLOADS}/{path.relative_to(home.uploads)}"
            if name not in present:
                with suppress(FileNotFoundError):
                    archive.write(path, name)


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            if not {_DUMP, _KEY} <= set(archive.namelist()):
                raise Invalid(f"{source} is not a depthaware backup.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Invalid(f"{source} is damaged, or is not a depthaware backup.") from error


def _run(home: Home, program: str, *arguments: str) -> None:
    server = [f"--host={home.postgres_socket_folder()}", "--username=depthaware"]
    result = subprocess.run(
        [installed_programs() / program, *server, "--dbname=postgres", *arguments],
        env={"PGOPTIONS": "-c client_min_messages=error"},
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        raise Invalid(f"{program} failed: {result.stderr.strip()}")

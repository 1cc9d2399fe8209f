"""Installs the servers from conda-forge, once, into a cache outside the home."""

import asyncio
import hashlib
import os
import shutil
import sys
from pathlib import Path

from apps.runtime.errors import StartupError
from apps.runtime.locks import wait_for_lock

# A data folder can only be opened by the major version of PostgreSQL that made it.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8,<1", "redis-server 8.*")


def installed_programs() -> Path:
    """The folder of the servers' programs, downloading them if need be."""
    prefix = _cache_folder() / f"servers-{hashlib.sha256(repr(PACKAGES).encode()).hexdigest()[:8]}"
    if not (prefix / "complete").exists():
        try:
            _install_once(prefix)
        except Exception as error:  # The installer's errors share no base class.
            raise StartupError(
                f"Could not install PostgreSQL and Redis into {prefix} ({_one_line(error)}). "
                "Check the connection and the folder and try again, set DEPTHAWARE_CONDA_CHANNEL "
                "to a mirror of conda-forge, or set DATABASE_URL and REDIS_URL to your own servers."
            ) from error
    return prefix / "bin"


def _cache_folder() -> Path:
    if chosen := os.environ.get("DEPTHAWARE_SERVERS_DIR"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        # The servers then run as another user, who cannot reach into root's own cache.
        return Path("/var/cache/depthaware")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "depthaware")


def _install_once(prefix: Path) -> None:
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with wait_for_lock(prefix.parent / "install.lock"):
            if not (prefix / "complete").exists():
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_download(prefix))
                (prefix / "complete").touch()
    finally:
        os.umask(umask)


async def _download(prefix: Path) -> None:
    import rattler  # Large, and needed once in an installation's life

    sys.stderr.write("Downloading PostgreSQL, pgvector and Redis (55 MB, only once)...\n")
    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        [os.environ.get("DEPTHAWARE_CONDA_CHANNEL") or "conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())
    shutil.rmtree(downloads, ignore_errors=True)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]

"""The products that benchmarks compare with, each installed once into a venv of its own."""

import fcntl
import hashlib
import os
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "depthaware", "peers")

# All that a peer inherits, so it sees no key or proxy. GPTCache runs pip if it misses a package.
OFFLINE = {"PATH": os.defpath, "PIP_NO_INDEX": "1", "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Peer:
    name: str
    packages: tuple[str, ...]

    def python(self) -> Path:
        """The interpreter that has the peer's packages. The first call installs them."""
        contents = hashlib.sha256(repr((self.packages, sys.version)).encode()).hexdigest()[:8]
        folder = _CACHE / f"{self.name}-{contents}"
        _CACHE.mkdir(parents=True, exist_ok=True)
        with (_CACHE / f"{self.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "installed").exists():
                self._install(folder)
        return folder / "bin" / "python"

    def _install(self, folder: Path) -> None:
        print(f"Installing {self.name} into {folder}. This happens once.", file=sys.stderr)
        venv.create(folder, clear=True, with_pip=True, symlinks=True)
        install = ["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([folder / "bin" / "python", *install, *self.packages], check=True)
        (folder / "installed").touch()


GPTCACHE = Peer("GPTCache", ("gptcache==0.1.44", "faiss-cpu==1.16.1", "sqlalchemy==2.1.10"))
LITELLM = Peer("LiteLLM", ("litellm[proxy]==1.108.22",))

"""Builds the wheel, installs it in a new environment, and uses it far from the checkout."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.live import live_install

CHECKOUT = Path(__file__).resolve().parent.parent


def install_wheel(folder):
    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)

    uv("build", "--out-dir", folder / "dist", CHECKOUT)
    uv("venv", "--python", sys.executable, folder / "venv")
    wheel = next((folder / "dist").glob("*.whl"))
    pins = CHECKOUT / "requirements" / "base.txt"
    uv("pip", "install", "--python", folder / "venv", "-c", pins, wheel)
    return folder / "venv" / "bin" / "depthaware"


def try_as_a_new_user(live):
    answer = live.run_printed_command()
    assert "OSQR" in answer, answer
    for path in ("/login", "/admin/login/", "/api/docs"):
        page = live.request("GET", path)
        assert page.status == 200, path
        for asset in re.findall(r'"(/static/[^"?]+\.(?:css|js))', page.text):
            assert live.request("GET", asset).status == 200, asset
    live.run("check", "--fail-level", "WARNING")


with tempfile.TemporaryDirectory() as scratch:
    program = install_wheel(Path(scratch))
    with live_install(program=[program]) as install:
        try_as_a_new_user(install)
print("The wheel works outside the checkout.")

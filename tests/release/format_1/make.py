"""Makes backup.zip and expected.json with a checkout of the release that has its own .venv.

python -m tests.release.format_1.make CHECKOUT
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from tests.support.live import Install

HERE = Path(__file__).resolve().parent


def make(checkout, scratch):
    program = [checkout / ".venv" / "bin" / "python", checkout / "manage.py"]
    environment = {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": "1"}
    install = Install(scratch, environment, program=program)
    run_inside(install, "short_faq.py")
    # A real first start leaves the admin and the beat schedule.
    try:
        install.start()
    finally:
        install.stop()
    run_inside(install, "story.py")
    install.run("backup", "backup.zip")
    for name in ("backup.zip", "expected.json"):
        shutil.copyfile(install.folder / name, HERE / name)


def run_inside(install, script):
    install.run("shell", "--command", f"import runpy; runpy.run_path({str(HERE / script)!r})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        make(parser.parse_args().checkout.resolve(), scratch)

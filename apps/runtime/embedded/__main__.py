"""Runs the keeper: `python -m apps.runtime.embedded HOME PROGRAMS DURABILITY SERVER...`."""

import sys

from apps.runtime.embedded.keeper import main

main(*sys.argv[1:])

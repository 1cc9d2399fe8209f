"""Programs and extras that a developer may lack, and CI may not."""

import os

import pytest


def lacking(message):
    is_ci = os.environ.get("CI", "").lower() not in {"", "0", "false"}
    if is_ci:
        pytest.fail(message, pytrace=False)
    pytest.skip(message)

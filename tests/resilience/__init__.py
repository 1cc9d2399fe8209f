"""Faults under load, and many machines. Slow, so run by `make faults` and not by `make test`."""

import pytest

pytest.register_assert_rewrite("tests.resilience.records", "tests.resilience.traffic")

"""Typed reads of the environment. A wrong value stops start-up and names the setting."""

import math
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured

PREFIX = "DEPTHAWARE_"
Number = TypeVar("Number", int, float)

_SECONDS_IN = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS_IN |= {"h": 3600, "hour": 3600, "d": 86400, "day": 86400}


def load_dotenv() -> None:
    """Fill in what the environment lacks from DEPTHAWARE_ENV_FILE, by default ./.env."""
    path = Path(os.environ.get(f"{PREFIX}ENV_FILE", ".env"))
    if path.is_file():
        environ.Env.read_env(path, encoding="utf-8-sig", parse_comments=True)


def reject(name: str, expected: str) -> NoReturn:
    raise ImproperlyConfigured(f"{PREFIX}{name} must be {expected}, not {text(name)!r}.")


def text(name: str, default: str = "") -> str:
    return os.environ.get(PREFIX + name, "").strip() or default


def items(name: str, default: Sequence[str] = ()) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()] or list(default)


def flag(name: str, default: bool, *, expected: str = "true or false") -> bool:
    value = text(name, str(default)).lower()
    if value not in {"1", "true", "yes", "on", "0", "false", "no", "off"}:
        reject(name, expected)
    return value in {"1", "true", "yes", "on"}


def flag_or_auto(name: str) -> bool | None:
    is_auto = text(name, "auto").lower() == "auto"
    return None if is_auto else flag(name, False, expected="auto, true or false")


def integer(name: str, default: int, *, low: float = 0, high: float = math.inf) -> int:
    return _bounded(name, default, int, "a whole number", low, high)


def number(name: str, default: float, *, low: float = 0, high: float = math.inf) -> float:
    return _bounded(name, default, float, "a number", low, high)


def rate(name: str, default: str) -> tuple[int, int] | None:
    """Read `120/min` as (120, 60), and `off` as None."""
    value = text(name, default).lower()
    if value == "off":
        return None
    parts = re.fullmatch(r"([1-9]\d*)\s*/\s*([a-z]+)", value)
    if not parts or parts[2] not in _SECONDS_IN:
        reject(name, "a rate such as 120/min (per sec, min, hour or day), or off")
    return int(parts[1]), _SECONDS_IN[parts[2]]


def _bounded(
    name: str, default: Number, parse: Callable[[str], Number], kind: str, low: float, high: float
) -> Number:
    expected = f"{kind} of {low} or more" if high == math.inf else f"{kind} from {low} to {high}"
    try:
        value = parse(text(name, str(default)))
    except ValueError:
        reject(name, expected)
    if not (low <= value <= high and math.isfinite(value)):
        reject(name, expected)
    return value


load_dotenv()

"""A workbook's numbers and dates as text: plainly, or as their cells show them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from xlfmt import format_value

_CURRENCY = re.compile(r"\[\$([^\]-]+)|([$€£¥₹])(?!-)")
# Each computer shows the two standard date formats in its own order, and General to fit its column.
_UNSPECIFIC = {"", "general", "@", "mm-dd-yy", "m/d/yy", "m/d/yy h:mm"}
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)
_BRACKETS_AND_PADDING = re.compile(r'("[^"]*"|\\.)|\[[^\]]*\]|[_*].')
_LITERAL = re.compile(r'"[^"]*"|\\.|[^\0-\x7f]')
_UNIT = re.compile(r"[^\W\d]|[%‰°′″]")
_FRACTION_OR_CODE = re.compile(r'[?#0]/[?#\d]|0[\\"]*[-) ][-\\" ]*0')
_SCALED = re.compile(r"[0#?],+(?![,0#?])")
_BARE_DOT = re.compile(r'("[^"]*"|\[[^\]]*\]|\\.)|\.(?!0)')


def plain(value: object, number_format: str) -> str:
    """Every digit of a number, and a date as YYYY-MM-DD."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _plain_number(value, number_format)
        case datetime():
            return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    return str(value)


def displayed(value: object, number_format: str) -> str:
    """A format that hides the value, or that cannot be applied, leaves it plain."""
    text = ""
    if number_format.lower() not in _UNSPECIFIC:
        with suppress(ArithmeticError, LookupError, TypeError, ValueError):
            text = " ".join(_formatted(value, number_format).split())
    return text if text.strip("#") else plain(value, number_format)


def meant(value: object, number_format: str) -> str:
    """Plain, unless the format says what the number is: a duration, a unit, a fraction, a code."""
    if isinstance(value, timedelta) and value < timedelta():
        return f"-{displayed(-value, number_format)}"
    if isinstance(value, time | timedelta) or is_duration(number_format):
        return displayed(value, number_format)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return plain(value, number_format)
    is_scaled, is_telling = _traits(number_format)
    if is_scaled and value:
        return f"{displayed(value, number_format)} ({plain(value, '')})"
    return (displayed if is_telling else plain)(value, number_format)


def is_duration(number_format: str) -> bool:
    return bool(_ELAPSED.search(number_format))


@lru_cache
def _traits(number_format: str) -> tuple[bool, bool]:
    """Whether it shows thousands or millions, and whether it adds anything else to a number."""
    shown = _BRACKETS_AND_PADDING.sub(lambda found: found[1] or "", number_format)
    has_unit = any(map(_UNIT.search, _LITERAL.findall(shown)))
    is_scaled = bool(_SCALED.search(_LITERAL.sub(" ", shown)))
    return is_scaled, has_unit or bool(_FRACTION_OR_CODE.search(shown))


def _formatted(value: object, number_format: str) -> str:
    if isinstance(value, date | time | timedelta):
        # xlfmt drops the dots of dd.mm.yyyy unless they are escaped.
        number_format = _BARE_DOT.sub(lambda found: found[1] or r"\.", number_format)
    serial = value / timedelta(days=1) if isinstance(value, timedelta) else value
    return str(format_value(serial, number_format))


def _plain_number(value: float, number_format: str) -> str:
    """Keeps what a format adds to the meaning: a percent sign, leading zeros or a currency."""
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return f"{value * 100:.12g}%"
    digits = str(int(value)) if value == int(value) else f"{value:.15g}"
    if re.fullmatch("0+", number_format):
        return digits.zfill(len(number_format))
    currency = _CURRENCY.search(number_format)
    return f"{digits} {currency[1] or currency[2]}" if currency else digits

from enum import Enum, auto
from string import ascii_lowercase

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40},
    **{"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}
_LARGEST_SPELLED = 3999


class Letters(Enum):
    """What comes after "z" and "aa"."""

    COUNTED = auto()  # "ab", in browsers
    DOUBLED = auto()  # "bb", in Word


def numeral(number: int, style: str, letters: Letters = Letters.COUNTED) -> str:
    """`style` is how the first is written: "1", "01", "a", "A", "i", "I", or "" for not at all."""
    if not style:
        return ""
    if style.lower() not in ("a", "i") or not 0 < number <= _LARGEST_SPELLED:
        return str(number).zfill(2 if style == "01" else 1)
    text = _roman(number) if style.lower() == "i" else _lettered(number, letters)
    return text.upper() if style.isupper() else text


def whole(text: str | None, default: int = 0) -> int:
    """An attribute's number. Programs that open these files overlook a bad one."""
    try:
        return int(text or "")
    except ValueError:
        return default


def _roman(number: int) -> str:
    text = ""
    for sign, value in _ROMAN.items():
        count, number = divmod(number, value)
        text += sign * count
    return text


def _lettered(number: int, letters: Letters) -> str:
    rounds, index = divmod(number - 1, len(ascii_lowercase))
    if letters == Letters.DOUBLED or not rounds:
        return ascii_lowercase[index] * (rounds + 1)
    return _lettered(rounds, letters) + ascii_lowercase[index]

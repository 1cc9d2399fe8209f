"""Fonts that draw a sign where a letter is stored. In Symbol, "5 mg" shows as 5 μg."""

from string import ascii_letters

_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
_SIGNS = {
    "symbol": {
        **dict(zip(ascii_letters, _GREEK, strict=True)),
        **dict(zip("£¥¬®³´·¸¹»Öå", "≤∞←→≥×•÷≠≈√∑", strict=True)),
    },
    "wingdings": dict(zip("¨opqxýþûüà§", "☐☐☐☐☒☒☒✗✓→•", strict=True)),
    "wingdings 2": dict(zip("£OPQRST", "☐✗✓☒☒☒☒", strict=True)),
}
# Office also stores these fonts' characters in a private range.
_FROM_PRIVATE = {0xF000 + code: code for code in range(0x20, 0x100)}
_TABLES = {font: str.maketrans(signs) for font, signs in _SIGNS.items()}


def shown(text: str, font: str) -> str:
    table = _TABLES.get(font.lower())
    return text.translate(_FROM_PRIVATE).translate(table) if table else text

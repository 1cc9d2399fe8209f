"""Equations on one line: MathML, as web pages and OpenDocument have it, and Office's OMML."""

import re
from collections.abc import Iterable

from apps.core.text import one_line
from apps.formats.documents.markup import Element, name_of
from apps.formats.documents.writing.scripts import term

_UNSEEN = str.maketrans({"\u2061": " ", "\u2062": " ", "\u2063": ",", "\u2064": " "})
_OPERAND = re.compile(r"[\w.]+|\([^()]*\)")
_OPERATORS = tuple("+-−=<>≤≥≈≠±×·⋅*([{,; ")


def from_mathml(element: Element) -> str:
    return one_line(_mathml(element).translate(_UNSEEN))


def from_omml(element: Element) -> str:
    return one_line(_omml(element).translate(_UNSEEN))


def _mathml(element: Element) -> str:
    name = name_of(element).rpartition(":")[2]
    if name in ("", "annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_mathml(child) for child in element if name_of(child)]
    match name, parts:
        case "mfrac", [above, below]:
            return _fraction(above, below, has_bar=element.get("linethickness") not in ("0", "0px"))
        case (("msup" | "mover"), [base, raised]):
            return _scripted(base, "", raised)
        case (("msub" | "munder"), [base, lowered]):
            return _scripted(base, lowered, "")
        case (("msubsup" | "munderover" | "mmultiscripts"), [base, lowered, raised, *rest]):
            return _scripted(base, lowered, raised) + " ".join(["", *rest])
        case "msqrt", _:
            return _root(_row(parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case (("mtable" | "mtr"), _):
            return ("; " if name == "mtable" else ", ").join(parts)
        case "mtext", _:
            return f" {element.text or ''} "
    return _row([(element.text or "").strip(), *parts])


def _omml(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(_omml, element.iterfind(f"{{*}}{name}")))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
        return default if found is None else "".join(found.attrib.values())

    match name_of(element):
        case "r":
            return part("t")
        case "t":
            return element.text or ""
        case "del" | "moveFrom" | "phant":
            return ""
        case "f":
            return _fraction(part("num"), part("den"), has_bar=setting("type", "") != "noBar")
        case "sSup" | "sSub" | "sSubSup":
            return _scripted(part("e"), part("sub"), part("sup"))
        case "sPre":
            return _scripted("", part("sub"), part("sup")) + part("e")
        case "limLow":
            return _scripted(part("e"), part("lim"), "")
        case "limUpp":
            return _scripted(part("e"), "", part("lim"))
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return _scripted(setting("chr", "∫"), part("sub"), part("sup")) + f" {part('e')}"
        case "func":
            return f" {part('fName')} {_operand(part('e'))} "
        case "acc" | "bar" as name:
            return _operand(part("e")) + setting("chr", "\u0302" if name == "acc" else "\u0305")
        case "d":
            inner = setting("sepChr", "|").join(map(_omml, element.iterfind("{*}e")))
            return setting("begChr", "(") + inner.strip() + setting("endChr", ")")
        case "m" | "mr" | "eqArr" | "oMathPara" as name:
            return (", " if name == "mr" else "; ").join(filter(None, map(_omml, element)))
    return _row(map(_omml, element))


def _row(parts: Iterable[str]) -> str:
    """A fraction or an exponent is set apart from a neighbour that it would seem to take in."""
    row: list[str] = []
    for part in filter(None, parts):
        if row and not row[-1].endswith(_OPERATORS) and not part.startswith(_OPERATORS):
            is_open = any(sign in row[-1] for sign in "/^_√") and part[0].isalnum()
            row += [" "] * (is_open or "/" in part)
        row.append(part)
    return "".join(row)


def _fraction(above: str, below: str, *, has_bar: bool) -> str:
    if not has_bar:
        return f"{above} over {below}"
    # "1/2a" could be read either way.
    is_word = below.strip().isalpha() and len(below.strip()) > 3
    return f"{_operand(above)}/{below.strip() if is_word else term(below.strip())}"


def _scripted(base: str, lowered: str, raised: str) -> str:
    scripts = [(sign, text.strip()) for sign, text in (("_", lowered), ("^", raised))]
    whole = _operand(base) if len(base.strip()) > 1 else base.strip()
    return whole + "".join(sign + term(text) for sign, text in scripts if text)


def _root(base: str, degree: str) -> str:
    return f"{_operand(base)}^(1/{term(degree)})" if degree else f"√{term(base.strip())}"


def _operand(text: str) -> str:
    text = text.strip()
    return text if _OPERAND.fullmatch(text) else f"({text})"

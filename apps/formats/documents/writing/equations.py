"""Equations on one line: MathML, as web pages and OpenDocument have it, and Office's OMML."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from apps.core.text import one_line
from apps.formats.documents.writing.scripts import term
from apps.formats.documents.xml_tree import Element, name_of

_UNSEEN = str.maketrans({"\u2061": " ", "\u2062": " ", "\u2063": ",", "\u2064": " "})
_OMML_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "oMathPara": "; "}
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
    if name == "mtext":
        return f" {element.text or ''} "
    return _laid_out(name, element, [_mathml(child) for child in element if name_of(child)])


def _laid_out(name: str, element: Element, parts: list[str]) -> str:
    match name, parts:
        case "mfrac", [above, below]:
            return fraction(above, below, has_bar=element.get("linethickness") not in ("0", "0px"))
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
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        case (("mtable" | "mtr"), _):
            return ("; " if name == "mtable" else ", ").join(parts)
    return _row([(element.text or "").strip(), *parts])


def _omml(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name in ("del", "moveFrom", "phant") or name.endswith("Pr"):
        return ""
    if name in _OMML_SEPARATORS:
        return _OMML_SEPARATORS[name].join(filter(None, map(_omml, element)))
    if name == "d":
        inner = _setting(element, "sepChr", "|").join(map(_omml, element.iterfind("{*}e")))
        return _setting(element, "begChr", "(") + inner.strip() + _setting(element, "endChr", ")")
    parts = [(name_of(child), _omml(child)) for child in element]
    return _built(element, defaultdict(str, parts)) or _row(text for _, text in parts)


def _built(element: Element, part: Mapping[str, str]) -> str:
    match name_of(element):
        case "f":
            has_bar = _setting(element, "type", "") != "noBar"
            return fraction(part["num"], part["den"], has_bar=has_bar)
        case "sSup" | "sSub" | "sSubSup" | "limLow":
            return _scripted(part["e"], part["sub"] or part["lim"], part["sup"])
        case "sPre":
            return _scripted("", part["sub"], part["sup"]) + part["e"]
        case "limUpp":
            return _scripted(part["e"], "", part["lim"])
        case "rad":
            return _root(part["e"], part["deg"])
        case "nary":
            sign = _setting(element, "chr", "∫")
            return f"{_scripted(sign, part['sub'], part['sup'])} {part['e']}"
        case "func":
            return f" {part['fName']} {_operand(part['e'])} "
        case "acc" | "bar" as name:
            accent = _setting(element, "chr", "\u0302" if name == "acc" else "\u0305")
            return _operand(part["e"]) + accent
    return ""


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
    return default if found is None else "".join(found.attrib.values())


def _row(parts: Iterable[str]) -> str:
    """A fraction or an exponent is set apart from a neighbour that it would seem to take in."""
    row: list[str] = []
    for part in filter(None, parts):
        if row and not row[-1].endswith(_OPERATORS) and not part.startswith(_OPERATORS):
            is_open = any(sign in row[-1] for sign in "/^_√") and part[0].isalnum()
            row += [" "] * (is_open or "/" in part)
        row.append(part)
    return "".join(row)


def fraction(above: str, below: str, *, has_bar: bool = True) -> str:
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

"""Equations, form fields, pictures and objects in RTF."""

from lxml import etree

from apps.core.text import clean, one_line
from apps.formats.documents.rtf.groups import Group
from apps.formats.documents.writing import equations, figures
from apps.formats.documents.writing.writer import Writer, check_box
from apps.formats.documents.xml_tree import Element

_TWIPS_PER_CM = 567
_CHECK_BOX, _DROP_DOWN = 1, 2
_UNCHANGED = 25


def equation(group: Group) -> str:
    """Its groups are OMML's elements, with an "m" before each name."""
    root = etree.Element("oMath")
    _fill(root, group)
    return equations.from_omml(root)


def chosen(field: Group) -> str:
    """The value of a check box or a drop-down list."""
    form = next(field.find("formfield"), Group())
    words = {name: it for group in (form, *form.groups) for name, it in group.words.items()}
    result = words.get("ffres", _UNCHANGED)
    result = words.get("ffdefres") if result == _UNCHANGED else result
    if words.get("fftype") == _CHECK_BOX:
        return check_box(bool(result))
    entries = dict(enumerate(entry.text for entry in form.find("ffl")))
    return entries.get(result or 0, "") if words.get("fftype") == _DROP_DOWN else ""


def warn_of(group: Group, out: Writer) -> None:
    if group.name == "object":
        figures.embedded(out, "".join(it.text for it in group.find("objclass")))
        return
    words = group.words
    width, height = (
        (words.get(size) or 0) * (words.get(scale) or 100) / 100 / _TWIPS_PER_CM
        for size, scale in (("picwgoal", "picscalex"), ("pichgoal", "picscaley"))
    )
    figures.image(out, "", width, height)


def _fill(element: Element, group: Group) -> None:
    for item in group.items:
        if isinstance(item, str):
            etree.SubElement(element, "t").text = clean(item)
        elif not isinstance(item, Group) or item.name == "mmathPict":
            continue
        elif not item.name.startswith("m") or len(item.name) == 1:
            _fill(element, item)
        elif element.tag.endswith("Pr"):
            etree.SubElement(element, item.name[1:], val=one_line(clean(item.text)))
        else:
            _fill(etree.SubElement(element, item.name[1:]), item)

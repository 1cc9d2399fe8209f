"""Word's fields. Their results are text, and their codes are not."""

from apps.formats.documents.office.ooxml.package import is_true
from apps.formats.documents.office.ooxml.styles import value
from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.writer import check_box
from apps.formats.documents.xml_tree import Element, attribute, child


class Fields:
    def __init__(self) -> None:
        # For each open field, whether its result is to be read here.
        self._open: list[bool] = []
        self._has_own_value = False

    @property
    def is_in_code(self) -> bool:
        return not all(self._open)

    def meet(self, boundary: Element) -> str:
        """Gives the value of a check box or a drop-down list, which is stored at its start."""
        kind = attribute(boundary, "fldCharType")
        if kind == "begin":
            text = "" if self.is_in_code else _chosen(boundary)
            self._open.append(False)
            self._has_own_value = bool(text)
            return text
        if self._open and kind == "separate":
            self._open[-1] = not self._has_own_value
        elif self._open:
            self._open.pop()
            self._has_own_value = False
        return ""


def _chosen(start: Element) -> str:
    if (box := child(start, "ffData/checkBox")) is not None:
        return check_box(is_true(value(box, "checked") or value(box, "default")))
    if (menu := child(start, "ffData/ddList")) is None:
        return ""
    entries = dict(enumerate(attribute(it, "val") for it in menu.iterfind("{*}listEntry")))
    return entries.get(whole(value(menu, "result") or value(menu, "default")), "")

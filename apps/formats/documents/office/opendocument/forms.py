"""The values of form controls, and of Word's form fields as LibreOffice stores them."""

from apps.formats.documents.writing.numerals import whole
from apps.formats.documents.writing.writer import check_box
from apps.formats.documents.xml_tree import Element, attribute, attributes, name_of


def control_values(body: Element) -> dict[str, str]:
    """By the id with which the text refers to each."""
    controls = (it for form in body.iter("{*}form") for it in form if name_of(it))
    return {attribute(control, "id"): _value(control) for control in controls}


def field_value(field: Element) -> str:
    pairs = [(attribute(it, "name"), attribute(it, "value")) for it in field.iterfind("{*}param")]
    if attribute(field, "type").endswith("FORMCHECKBOX"):
        return check_box(("Checkbox_Checked", "true") in pairs)
    entries = dict(enumerate(value for name, value in pairs if name == "Dropdown_ListEntry"))
    return entries.get(whole(dict(pairs).get("Dropdown_Selected")), "")


def _value(control: Element) -> str:
    about = attributes(control)
    if name_of(control) in ("checkbox", "radio"):
        return check_box(_is_chosen(control)) + about.get("label", "")
    if name_of(control) == "listbox":
        return ", ".join(attribute(it, "label") for it in control if _is_chosen(it))
    if name_of(control) in ("password", "hidden", "button"):
        return ""
    return about.get("current-value") or about.get("value") or about.get("label", "")


def _is_chosen(control: Element) -> bool:
    about = attributes(control)
    states = map(about.get, ("current-state", "current-selected", "state", "selected"))
    return next(filter(None, states), "") in ("checked", "true")

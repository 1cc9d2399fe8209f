"""What was added over a page: comments, strikes, and the values of a form's fields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from apps.formats.documents.layout.geometry import Box, Note
from apps.formats.documents.pdf.forms import TICKED, UNTICKED, Field
from apps.formats.documents.pdf.frame import Frame
from apps.formats.documents.pdf.strings import string_from

_UNSEEN = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW
# A pop-up repeats its parent's text, and a link's is a description.
_WITHOUT_COMMENT = (pdfium_c.FPDF_ANNOT_POPUP, pdfium_c.FPDF_ANNOT_LINK)
_BOXES = (pdfium_c.FPDF_FORMFIELD_CHECKBOX, pdfium_c.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium_c.FPDF_FORMFIELD_COMBOBOX, pdfium_c.FPDF_FORMFIELD_LISTBOX)


@dataclass
class Annotations:
    comments: list[Note] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)


def annotations_on(page: pdfium.PdfPage, frame: Frame) -> Annotations:
    found = Annotations()
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium_c.FPDFPage_GetAnnot(page, index)
        if annotation and not pdfium_c.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            _add(found, annotation, page.formenv, frame)
        pdfium_c.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, annotation: Any, form: Any, frame: Frame) -> None:
    kind, edges = pdfium_c.FPDFAnnot_GetSubtype(annotation), pdfium_c.FS_RECTF()
    pdfium_c.FPDFAnnot_GetRect(annotation, edges)
    box = frame.box(edges.left, edges.bottom, edges.right, edges.top)
    if kind == pdfium_c.FPDF_ANNOT_WIDGET:
        found.fields += _fields(annotation, form, box)
        return
    if kind == pdfium_c.FPDF_ANNOT_STRIKEOUT:
        found.strikes += list(_marked(annotation, frame)) or [box]
    if kind == pdfium_c.FPDF_ANNOT_FILEATTACHMENT:
        attachment = pdfium_c.FPDFAnnot_GetFileAttachment(annotation)
        found.attachments.append(string_from(pdfium_c.FPDFAttachment_GetName, attachment))
    if kind not in _WITHOUT_COMMENT and (text := _entry(annotation, b"Contents")):
        author = _entry(annotation, b"T")
        found.comments.append(Note(f"Comment by {author}" if author else "Comment", text, box))


def _marked(annotation: Any, frame: Frame) -> Iterator[Box]:
    quad = pdfium_c.FS_QUADPOINTSF()
    for index in range(pdfium_c.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium_c.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield frame.box(min(xs), min(ys), max(xs), max(ys))


def _fields(widget: Any, form: Any, box: Box) -> Iterator[Field]:
    """Values are read from the fields, so it does not matter whether anything draws them."""
    kind = pdfium_c.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    name = string_from(pdfium_c.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or string_from(pdfium_c.FPDFAnnot_GetFormFieldName, form, widget)
    value = string_from(pdfium_c.FPDFAnnot_GetFormFieldValue, form, widget)
    flags = pdfium_c.FPDFAnnot_GetFormFieldFlags(form, widget)
    if kind in _BOXES:
        value = TICKED if _is_ticked(widget, form, kind) else UNTICKED
    elif kind in _CHOICES:
        value = ", ".join(_chosen(widget, form)) or value
    elif kind < 0:
        # Merging files often keeps the fields but loses the form that lists them.
        name, value = _entry(widget, b"T"), _unlisted_value(widget)
    elif kind != pdfium_c.FPDF_FORMFIELD_TEXTFIELD or flags & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD:
        return
    yield Field(box.left, box.top, box.right, box.bottom, value, name)


def _is_ticked(widget: Any, form: Any, kind: int) -> bool:
    """A program that fills in a box may set its value and leave its appearance as it was."""
    own = _entry(widget, b"V") if kind == pdfium_c.FPDF_FORMFIELD_CHECKBOX else ""
    return bool(pdfium_c.FPDFAnnot_IsChecked(form, widget)) or own not in ("", "Off")


def _unlisted_value(widget: Any) -> str:
    if state := _entry(widget, b"AS"):
        return UNTICKED if state == "Off" else TICKED
    return _entry(widget, b"V")


def _chosen(widget: Any, form: Any) -> Iterator[str]:
    for index in range(pdfium_c.FPDFAnnot_GetOptionCount(form, widget)):
        if pdfium_c.FPDFAnnot_IsOptionSelected(form, widget, index):
            yield string_from(pdfium_c.FPDFAnnot_GetOptionLabel, form, widget, index)


def _entry(annotation: Any, key: bytes) -> str:
    return string_from(pdfium_c.FPDFAnnot_GetStringValue, annotation, key)

import json

import pytest

from apps.core.errors import AppError
from apps.formats.documents.extract import extract
from apps.formats.documents.types import Kind
from tests.formats.files import LIMITS

PICTURE = "iVBORw0KGgo" * 60


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1).encode()


def code(*outputs):
    return {"cell_type": "code", "source": ["if a:\n", "    b[2]"], "outputs": outputs}


@pytest.mark.parametrize("extension", ["ipynb", "json", ""])
def test_prose_code_and_output_keep_their_kinds(extension):
    prose = {"cell_type": "markdown", "source": "# Rain\n\nIt is **wet**."}
    found = extract(notebook(prose, code({"text": ["41 mm\n"]})), extension, LIMITS)
    assert [(block.kind, block.text) for block in found.blocks] == [
        (Kind.HEADING, "Rain"),
        (Kind.PARAGRAPH, "It is wet."),
        (Kind.CODE, "if a:\n    b[2]"),
        (Kind.NOTE, "41 mm"),
    ]
    assert (found.title, found.file_type, found.warnings) == ("Rain", "ipynb", [])


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ({"text": "1%\r50%\r\x1b[32m100%\x1b[0m\n"}, "100%"),
        ({"output_type": "error", "ename": "KeyError", "evalue": "'a'"}, "KeyError: 'a'"),
        ({"data": {"text/plain": "<X.Markdown object>", "text/markdown": "*Dry*"}}, "Dry"),
        ({"data": {"text/plain": "<X.HTML object>", "text/html": "<b>Dry</b>"}}, "Dry"),
        ({"data": {"text/html": "<table><tr><th>City<th>mm<tr><td>Oslo<td>41"}}, "Oslo | mm: 41"),
        ({"text": f"data:image/png;base64,{PICTURE}"}, "base64,…"),
    ],
)
def test_an_output_gives_the_text_that_it_shows(output, text):
    shown = extract(notebook(code(output)), "ipynb", LIMITS).blocks[-1].text
    assert shown.endswith(text)
    assert not {"\r", "\x1b", "<"} & set(shown)


def test_pictures_are_named_and_not_indexed():
    plot = {"data": {"image/png": PICTURE, "text/plain": "<Figure size 640x480 with 1 Axes>"}}
    found = extract(notebook(code(), code(plot)), "ipynb", LIMITS)
    assert {block.kind for block in found.blocks} == {Kind.CODE}
    assert found.warnings == ["Images were not read, in cell 2."]


def test_a_torn_notebook_is_refused():
    with pytest.raises(AppError, match="IPYNB file is damaged"):
        extract(notebook(code())[:-20], "ipynb", LIMITS)

import io
import json

import openpyxl
import pytest
from django.utils import timezone

from apps.core.errors import AppError
from apps.encyclopedia.articles import Article
from apps.encyclopedia.importing import Imported, import_entries, read_articles
from apps.encyclopedia.models import Entry
from tests.encyclopedia.factories import find_canonical

CREME = Article("What is crème brûlée?", "A custard, for 7,50 €.", "food", ("Menu",))
ROW = {"Domain": "Food", "ANSWER": CREME.answer, "question": CREME.question, "Sources": "Menu"}


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["Our encyclopedia"], [], list(ROW), list(ROW.values())):
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def table(separator, encoding):
    return f"{separator.join(ROW)}\r\n{separator.join(ROW.values())}\r\n".encode(encoding)


def load(content):
    return import_entries(content=content, author_id=None, now=timezone.now())


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([ROW]).encode("utf-8-sig"),
        table(";", "cp1252"),
        table("\t", "utf-16"),
        workbook(),
    ],
    ids=["json", "windows csv", "utf-16", "xlsx"],
)
def test_every_format_gives_the_same_article(content):
    assert read_articles(content)[0] == [CREME]


def test_an_import_passes_on_the_warnings_about_its_file(db):
    assert load(b"question,answer,owner\nWhy?,So.,me").warnings == ("Ignored columns: “owner”.",)


def test_an_import_is_served_and_can_be_run_again(user):
    first = b"question,answer,domain\nWhat is a bond?,A loan.,finance\nWhat is a bond?,A force.,\n"

    assert load(first) == Imported(created=2)
    assert load(first.replace(b"A loan.", b"Debt.")) == Imported(updated=1, unchanged=1)
    assert find_canonical(user, "What is a bond?", domain="finance").answer == "Debt."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"question,answer\nWhy?,Because.\nHow?,\n", "Row 3: The answer is empty"),
        (b"question,answer\nWhy?,Because.\nwhy,No.\n", "Row 3: Row 2 has the same topic"),
        (b"question,answer\nWhy?,Because, you see\n", "Row 2: There are more cells"),
        (b"question,answer\n" + b"Why?,So.\n" * 4, "the limit is 3"),
        (b'[{"question": "Why?", "answer": {"a": 1}}, 5]', "Row 2: Expected an object"),
        (b'[{"question": ', "not valid JSON"),
        (b'{"question": "Why?"}', "must be a list"),
        (b"name,price\ntea,2\n", "no rows"),
        (b"", "no rows"),
    ],
)
def test_a_bad_file_is_named_and_writes_nothing(db, settings, content, message):
    settings.ENCYCLOPEDIA_IMPORT_ROWS = 3

    with pytest.raises(AppError, match=message):
        load(content)

    assert not Entry.objects.exists()

"""Reads the SQL dump inside a backup, knowing nothing of its tables."""

import re
import zipfile
from collections import Counter
from datetime import date

DUMP = "database.sql"

_COPY = re.compile(r"^COPY (\S+) \((.*?)\) FROM stdin;\n(.*?)^\\\.$", re.MULTILINE | re.DOTALL)
# A whole field that is a date or a time.
_DAY = re.compile(r"(?<=[\t\n])\d{4}-\d\d-\d\d(?=( [\d:.]+[+-][\d:]+)?[\t\n])")


def copy_shifted(source, target, days):
    """Copy a backup as if it had been made that much later, since answers decay and expire."""

    def shift(day):
        return (date.fromisoformat(day[0]) + days).isoformat()

    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.infolist():
            content = old.read(member)
            if member.filename == DUMP:
                content = _DAY.sub(shift, content.decode())
            new.writestr(member, content)


def tables(backup):
    """Each table's columns and rows, in the text form of COPY."""
    with zipfile.ZipFile(backup) as archive:
        blocks = _COPY.findall(archive.read(DUMP).decode())
    return {table: (columns.split(", "), _rows(text)) for table, columns, text in blocks}


def losses(stored, cursor):
    """What the database no longer holds of these tables. It may hold more."""
    found = []
    for table, (columns, rows) in stored.items():
        cursor.execute("SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s)", [table])
        present = {name for (name,) in cursor.fetchall()}
        if gone := [column for column in columns if column.strip('"') not in present]:
            found.append(f"{table} lacks the columns {', '.join(gone)}")
            continue
        with cursor.copy(f"COPY (SELECT {', '.join(columns)} FROM {table}) TO STDOUT") as copy:
            today = _rows(b"".join(copy).decode())
        found += [f"{table} {_fate(row, today, columns)}" for row in Counter(rows) - Counter(today)]
    return found


def _rows(text):
    return [tuple(line.split("\t")) for line in text.split("\n")[:-1]]


def _fate(row, today, columns):
    key = columns.index("id") if "id" in columns else 0
    name = f"row {columns[key]}={row[key]}"
    namesakes = [each for each in today if each[key] == row[key]]
    if len(namesakes) != 1:
        return f"{name} is gone or changed"
    values = zip(columns, row, namesakes[0], strict=True)
    return f"{name} changed in {', '.join(column for column, old, new in values if old != new)}"

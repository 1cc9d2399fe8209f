import pytest
from django.db import IntegrityError, transaction

from apps.core import sql

ECHO = sql.Prepared("SELECT %s::text AS echo")
ADD_STAMP = sql.Prepared("INSERT INTO core_version (name, value) VALUES (%s, 1)")


def prepared():
    return [statement for (statement,) in sql.rows("SELECT statement FROM pg_prepared_statements")]


def test_only_marked_statements_are_prepared(db):
    for text in ("it's 100%", "$1; --"):
        assert sql.rows(ECHO, [text]) == [(text,)]
        assert sql.rows("SELECT %s::text AS plain", [text]) == [(text,)]
    assert prepared().count("SELECT $1::text AS echo") == 1
    assert not any("AS plain" in statement for statement in prepared())


def test_a_prepared_statement_shares_the_transaction_and_djangos_errors(db):
    @transaction.atomic
    def add_twice():
        sql.execute(ADD_STAMP, ["twice"])
        sql.execute(ADD_STAMP, ["twice"])

    with pytest.raises(IntegrityError):
        add_twice()
    assert sql.execute(ADD_STAMP, ["twice"]) == 1

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import IntegrityError, connection, transaction

from apps.core import sql, versions
from apps.core.models import Version
from tests.support.live import eventually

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


def test_rows_are_inserted_only_while_the_vault_stands(user):
    versions.bump_own("vault", user.pk)
    unchanged = versions.vault_stands_at(user.pk, versions.read_versions(user.pk).vault)
    assert sql.insert_together([Version(name="first", value=1)], only_if=unchanged)
    versions.bump_own("vault", user.pk)
    assert not sql.insert_together([Version(name="second", value=1)], only_if=unchanged)
    assert [row.name for row in Version.objects.filter(value=1)] == ["first"]


def test_a_conditional_insert_waits_for_an_edit_in_progress(user):
    versions.bump_own("vault", user.pk)
    unchanged = versions.vault_stands_at(user.pk, versions.read_versions(user.pk).vault)

    def insert():
        with closing(connection):
            return sql.insert_together([Version(name="late", value=1)], only_if=unchanged)

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        versions.bump_own("vault", user.pk)
        inserted = pool.submit(insert)
        eventually(lambda: sql.rows("SELECT FROM pg_locks WHERE NOT granted"))
    assert inserted.result() is False


def test_the_orm_is_planned_for_its_own_values(db):
    for _ in range(3):
        assert not Version.objects.filter(name="it's 100%s; $1").exists()
    assert not any(
        "LIMIT 1" in statement and "core_version" in statement for statement in prepared()
    )


def test_a_percent_sign_is_read_alike_in_both_kinds_of_statement(db):
    statement = "SELECT '100%%', %(text)s::text"
    for kind in (str, sql.Prepared):
        assert sql.rows(kind(statement), {"text": "%s %% é"}) == [("100%", "%s %% é")]
        assert sql.rows(kind("SELECT '100%%', %s::text"), ["%s $1"]) == [("100%", "%s $1")]


def test_a_repeated_statement_takes_many_values_of_changing_types(db):
    statement = sql.Prepared(f"SELECT {', '.join(['%s'] * 60)}")
    for values in (range(60), ["text"] * 60, [None, 2**40] * 30):
        assert sql.rows(statement, list(values)) == [tuple(values)]


def test_django_sees_prepared_statements(db, django_assert_num_queries):
    wrapped = []

    def watch(execute, statement, params, many, context):
        wrapped.append(statement)
        return execute(statement, params, many, context)

    with connection.execute_wrapper(watch), django_assert_num_queries(2) as captured:
        sql.rows(ECHO, ["first"])
        sql.rows(ECHO, ["second"])
    assert wrapped == [query["sql"] for query in captured] == [ECHO, ECHO]

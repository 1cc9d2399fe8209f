"""Plain SQL for hot paths, where compiling an ORM query costs more than running it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import psycopg
from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections, models
from psycopg.errors import DiskFull

Params = Sequence[Any] | Mapping[str, Any]
Rows = Sequence[Sequence[Any]]

Field: TypeAlias = "models.Field[Any, Any]"

_SENT_AS_THEY_ARE = (
    *(models.CharField, models.TextField, models.UUIDField, models.ForeignKey),
    *(models.BooleanField, models.IntegerField, models.FloatField, models.DateTimeField),
)


class Prepared(str):
    """A statement for `rows` or `execute` that each connection keeps parsed and planned."""


class PreparedBinary(Prepared):
    """Its result comes in binary, in which times and bytes are read several times faster."""


class Cursor(psycopg.Cursor[Any]):
    """Every connection's cursor. Only a `Prepared` statement travels apart from its values.

    The rest have them written in, as Django expects, so that each is planned for its own values.
    """

    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        """Gives the cursor that holds the result."""
        if isinstance(query, Prepared):
            places = None if isinstance(params, Mapping) else len(params)
            kept, statement = _kept_cursor(self.connection, query, places)
            is_binary = isinstance(query, PreparedBinary)
            return kept.execute(statement, params, binary=is_binary, **options)
        whole = psycopg.ClientCursor(self.connection).mogrify(query, params)
        return super().execute(whole, prepare=False)


class Condition(NamedTuple):
    """A query that gives one row if the condition holds, and otherwise none."""

    query: str
    params: Sequence[Any] = ()


class Change(NamedTuple):
    """An UPDATE that ends with its WHERE clause."""

    statement: str
    params: Sequence[Any] = ()


class Written(NamedTuple):
    is_inserted: bool
    is_changed: bool


ALWAYS = Condition("SELECT")


def rows(statement: str, params: Params = ()) -> list[tuple[Any, ...]]:
    return list(_run(statement, params).fetchall())


def nested(query: str) -> str:
    """A query as one value of a larger one. Its columns need distinct names and JSON types."""
    return f"(SELECT json_agg(part)::text FROM ({query}) part)"


def nested_rows(value: str | None) -> Rows:
    return [tuple(row.values()) for row in json.loads(value)] if value else []


def execute(statement: str, params: Params = ()) -> int:
    return int(_run(statement, params).rowcount)


@contextmanager
def unless_the_disk_is_full() -> Iterator[None]:
    """For the records of a read, which is worth more than they are. Not for a transaction."""
    try:
        yield
    except OperationalError as error:
        if not found_the_disk_full(error):
            raise


def found_the_disk_full(error: BaseException) -> bool:
    return isinstance(error.__cause__, DiskFull)


def release_connection() -> None:
    """Hand this thread's connection back to the pool before waiting on something slow."""
    if connection.in_atomic_block:
        raise RuntimeError("A transaction must not be held through a slow call.")
    connection.close()


def insert(row: models.Model) -> None:
    """Like a first `save()`, without compiling a query. It sends no signals."""
    model = type(row)
    for field in _given_fields(model):
        field.pre_save(row, True)
    statement = f"WITH met AS ({ALWAYS.query}) {_insert_of(model)} RETURNING id"
    [(row.pk,)] = rows(Prepared(statement), _values_of(row))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_together(
    instances: Sequence[models.Model], *, wait_for_disk: bool = True, only_if: Condition = ALWAYS
) -> bool:
    """Insert new rows of several tables in one statement, and so all of them or none.

    Without `wait_for_disk`, a crash of PostgreSQL can lose them for up to about a second.
    """
    return write_together(instances, None, wait_for_disk=wait_for_disk, only_if=only_if).is_inserted


def write_together(
    instances: Sequence[models.Model],
    change: Change | None,
    *,
    wait_for_disk: bool = True,
    only_if: Condition = ALWAYS,
) -> Written:
    """As `insert_together`, with a change that is tried once the condition has held."""
    values = [value for row in instances for value in _values_of(row)]
    update, changed_to = change or ("", ())
    statement = _write_all(tuple(map(type, instances)), update, only_if.query, wait_for_disk)
    found = rows(statement, [*only_if.params, *values, *changed_to])
    if not found:
        return Written(is_inserted=False, is_changed=False)
    for row in instances:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return Written(is_inserted=True, is_changed=found[0][0])


def _run(statement: str, params: Params) -> Any:
    return connections[DEFAULT_DB_ALIAS].cursor().execute(statement, params)


@lru_cache(maxsize=256)
def _kept_cursor(
    link: psycopg.Connection[Any], statement: Prepared, places: int | None
) -> tuple[psycopg.Cursor[Any], str]:
    """A cursor that repeats one statement keeps the converters for its values and columns."""
    if places is None:
        return psycopg.Cursor(link), statement
    # Numbered here, since psycopg parses a statement of over 50 values again at every run.
    return psycopg.RawCursor(link), statement % tuple(f"${n}" for n in range(1, places + 1))


def _values_of(row: models.Model) -> list[object]:
    read, as_json, others = _plan_for(type(row))
    values = list(read(row))
    for at in as_json:
        values[at] = None if values[at] is None else json.dumps(values[at])
    for at, field in others:
        values[at] = field.get_db_prep_save(values[at], connections[DEFAULT_DB_ALIAS])
    return values


@cache
def _plan_for(
    model: type[models.Model],
) -> tuple[Callable[[models.Model], Sequence[Any]], list[int], list[tuple[int, Field]]]:
    """How to read a row's values, and the places of those that need converting."""
    fields = list(enumerate(_given_fields(model)))
    as_json = [at for at, field in fields if type(field) is models.JSONField and not field.encoder]
    others = [
        (at, field)
        for at, field in fields
        if at not in as_json and not isinstance(field, _SENT_AS_THEY_ARE)
    ]
    return attrgetter(*(field.attname for _, field in fields)), as_json, others


@lru_cache(maxsize=64)
def _write_all(
    tables: tuple[type[models.Model], ...], update: str, condition: str, wait_for_disk: bool
) -> Prepared:
    writes = [f"r{number} AS ({_insert_of(model)})" for number, model in enumerate(tables)]
    result = "false"
    if update:
        writes.append(f"changed AS ({update} AND EXISTS (SELECT FROM met) RETURNING 1)")
        result = "EXISTS (SELECT FROM changed)"
    if not wait_for_disk:
        result += ", set_config('synchronous_commit', 'off', true)"
    return Prepared(f"WITH met AS ({condition}), {', '.join(writes)} SELECT {result} FROM met")


@cache
def _given_fields(model: type[models.Model]) -> list[Field]:
    fields = [field for field in model._meta.get_fields() if isinstance(field, models.Field)]
    return [f for f in fields if not (f.many_to_many or isinstance(f, models.AutoField))]


def _insert_of(model: type[models.Model]) -> str:
    columns = [f'"{field.column}"' for field in _given_fields(model)]
    places = ", ".join(["%s"] * len(columns))
    return f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) SELECT {places} FROM met"

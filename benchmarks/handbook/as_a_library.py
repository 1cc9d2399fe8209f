"""The same handbook and questions, kept as a library. Import it once Django is set up."""

import io
from pathlib import Path
from statistics import fmean

from django.core.management import call_command

from apps.providers.query import Query
from apps.retrieval.research.libraries import consult
from apps.vault.libraries import access
from apps.vault.models import Library
from benchmarks.handbook.measures import outcome, questions
from benchmarks.harness import print_table


def report(handbook: Path, *, is_held_out: bool) -> None:
    call_command("ingest", str(handbook), library="Handbook", verbosity=0, stdout=io.StringIO())
    readable = access.only(Library.objects.get())
    groups: dict[str, list[list[bool]]] = {"it answers": [], "it does not": []}
    for row in questions(is_held_out=is_held_out):
        consulted = consult(readable, Query(row["question"]))
        reports = (consulted.report(for_model=for_model) for for_model in (False, True))
        outcomes = [outcome(row, each and each.summary) for each in reports]
        found = [value for each in outcomes for value in (each.is_offered, each.has_the_fact)]
        groups["it answers" if row["facts"] else "it does not"].append(found)
    print_table(
        ["As a library", "Count", "Quoted", "Fact quoted", "Shown to a model", "Fact shown"],
        (
            [name, len(rows), *(f"{fmean(column):.1%}" for column in zip(*rows, strict=True))]
            for name, rows in groups.items()
        ),
    )

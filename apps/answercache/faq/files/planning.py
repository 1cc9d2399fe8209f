"""What importing a file would do to the entries that exist. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from apps.answercache.faq.content import Content
from apps.answercache.faq.files.merging import merge_repeats
from apps.answercache.faq.files.reading import FaqFile, Row
from apps.answercache.faq.selectors import Saved
from apps.answercache.faq.writing import Edit
from apps.formats.records import BadRows
from apps.language.normalize import normalize, question_hash


class Effect(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    RESTORED = "restored"
    RETIRED = "retired"
    UNCHANGED = "unchanged"
    KEPT = "kept"


@dataclass(frozen=True)
class Step:
    outcome: Effect
    edit: Edit


@dataclass(frozen=True)
class Plan:
    steps: Sequence[Step]
    # Every entry that is served or awaiting an answer once the plan is carried out.
    live: Sequence[Content]
    warnings: Sequence[str]

    @property
    def edits(self) -> list[Edit]:
        written = {Effect.CREATED, Effect.UPDATED, Effect.RESTORED}
        return [step.edit for step in self.steps if step.outcome in written]

    @property
    def retiring(self) -> list[Saved]:
        edits = (step.edit for step in self.steps if step.outcome is Effect.RETIRED)
        return [edit.before for edit in edits if edit.before]

    @property
    def counts(self) -> dict[str, int]:
        outcomes = [step.outcome for step in self.steps]
        return {outcome.value: outcomes.count(outcome) for outcome in Effect}

    @property
    def summary(self) -> str:
        return ", ".join(f"{count} {outcome}" for outcome, count in self.counts.items() if count)


def plan_import(file: FaqFile, existing: Sequence[Saved], *, replaces: bool) -> Plan:
    rows, repeats = merge_repeats(file.rows)
    by_seed = {saved.entry.seed_key: saved for saved in existing if saved.entry.seed_key}
    by_hash = _by_hash(existing)
    steps = [
        _builtin_step(row, by_seed, by_hash, replaces) if row.seed_key else _file_step(row, before)
        for row, before in zip(rows, _entries_meant(rows, existing), strict=True)
    ]
    named = {step.edit.before.entry.pk for step in steps if step.edit.before}
    others = [saved for saved in existing if saved.entry.is_valid and saved.entry.pk not in named]
    live = [step.edit.content for step in steps if step.edit.is_live]
    if replaces:
        steps += [Step(Effect.RETIRED, Edit(saved.content, saved)) for saved in others]
    else:
        _check_questions_are_free(rows, others)
        live += [saved.content for saved in others]
    warnings = [*repeats, *_new_keys(steps), *_lost_sources(steps), *_shared_wordings(live)]
    return Plan(steps, live, [*file.warnings, *warnings])


def _by_hash(entries: Sequence[Saved]) -> dict[str, Saved]:
    live_last = sorted(entries, key=lambda saved: saved.entry.is_valid)
    return {saved.entry.question_hash: saved for saved in live_last}


def _entries_meant(rows: Sequence[Row], existing: Sequence[Saved]) -> list[Saved | None]:
    """By key, or else by question among the entries that no row claims by key."""
    keys = {row.content.key for row in rows} - {""}
    by_key = {saved.content.key: saved for saved in existing if saved.content.key in keys}
    by_hash = _by_hash([saved for saved in existing if saved.content.key not in keys])
    return [
        by_key.get(row.content.key) or by_hash.get(question_hash(row.content.question))
        for row in rows
    ]


def _check_questions_are_free(rows: Sequence[Row], others: Sequence[Saved]) -> None:
    taken = _by_hash(others)
    problems = [
        f"{row.place}: Another entry, which the file lacks, has the question “{twin.entry}”."
        " Retire or reword that one, or replace the FAQ."
        for row in rows
        if row.content.key and (twin := taken.get(question_hash(row.content.question)))
    ]
    if problems:
        raise BadRows(problems)


def _new_keys(steps: Sequence[Step]) -> Iterator[str]:
    for edit in (step.edit for step in steps):
        old, new = edit.before.content.key if edit.before else "", edit.content.key
        if old not in ("", new):
            yield f"The key of “{edit.content.question}” changes from “{old}” to “{new}”."


def _lost_sources(steps: Sequence[Step]) -> Iterator[str]:
    for edit in (step.edit for step in steps if step.edit.lacks_sources):
        yield (
            f"“{edit.content.question}” cited a library, and a file does not carry citations."
            " It is not served until you cite a passage or serve it without; see Changed sources."
        )


def _file_step(row: Row, before: Saved | None) -> Step:
    if before is None:
        return _step(Edit(row.content, lacks_sources=row.had_sources))
    return _step(Edit(row.over(before.content), before, restores=not before.entry.is_valid))


def _builtin_step(
    row: Row, by_seed: dict[str, Saved], by_hash: dict[str, Saved], replaces: bool
) -> Step:
    """Staff's edits always stand. Their retirements stand unless the FAQ is being replaced."""
    namesake = by_hash.get(question_hash(row.content.question))
    is_taken = namesake and namesake.entry.is_valid
    before = namesake if is_taken else by_seed.get(row.seed_key, namesake)
    if before is None:
        return _step(Edit(row.content, seed_key=row.seed_key))
    holder = by_hash[before.entry.question_hash]
    restores = replaces and not holder.entry.is_valid
    if not before.entry.is_staff_edited and (before.entry.is_valid or restores):
        return _step(Edit(row.content, before, row.seed_key, restores))
    edit = Edit(before.content, before, restores=restores)
    return Step(Effect.RESTORED if restores else Effect.KEPT, edit)


def _step(edit: Edit) -> Step:
    if edit.before is None:
        return Step(Effect.CREATED, edit)
    if edit.restores:
        return Step(Effect.RESTORED, edit)
    return Step(Effect.UNCHANGED if edit.is_noop else Effect.UPDATED, edit)


def _shared_wordings(contents: Sequence[Content]) -> Iterator[str]:
    holders: defaultdict[str, list[tuple[str, Content]]] = defaultdict(list)
    for content in contents:
        for text in content.wordings:
            holders[normalize(text)].append((text, content))
    for shared in (found for found in holders.values() if len(found) > 1):
        entries = " and ".join(f"“{content.question}”" for _, content in shared)
        is_a_question = any(text == content.question for text, content in shared)
        effect = "it leads to its own entry" if is_a_question else "it is not an exact match"
        yield f"“{shared[0][0]}” is a wording of {entries}, so {effect}."

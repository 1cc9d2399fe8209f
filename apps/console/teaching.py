"""Makes a wording a phrasing or a counter-example of an entry, in a way that can be undone."""

from dataclasses import dataclass, replace
from typing import Literal
from uuid import UUID

from apps.answercache.faq import services
from apps.answercache.faq.content import Content, has_words
from apps.answercache.faq.overtaking import latest_revision
from apps.answercache.faq.selectors import load_one
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import Revision
from apps.core.errors import Conflict, Invalid
from apps.language.normalize import normalize

Role = Literal["phrasing", "counter-example"]


@dataclass(frozen=True)
class Lesson:
    """Plain values, so that a session can hold it."""

    entry_id: str
    text: str
    role: Role
    former_role: Role | None


def teach(*, entry_id: UUID, text: str, role: Role, stamp: Stamp) -> Lesson | None:
    """None if the entry knew it already. A wording in the entry's other list moves over."""
    if not has_words(text):
        raise Invalid("The question is empty.")
    content, revision = _read(entry_id)
    former = _role_of(text, content)
    if former == role or (role == "phrasing" and normalize(text) == normalize(content.question)):
        return None
    taught = _with_role(content, text, role)
    services.update_entry(entry_id=entry_id, content=taught, stamp=stamp, based_on=revision)
    return Lesson(str(entry_id), text, role, former)


def undo(*, lesson: Lesson, stamp: Stamp) -> None:
    """Takes back the one wording, so whatever else was edited since stays."""
    entry_id = UUID(lesson.entry_id)
    content, revision = _read(entry_id)
    if _role_of(lesson.text, content) != lesson.role:
        raise Conflict("That wording has been edited since, so nothing was undone.")
    restored = _with_role(content, lesson.text, lesson.former_role)
    services.update_entry(entry_id=entry_id, content=restored, stamp=stamp, based_on=revision)


def _read(entry_id: UUID) -> tuple[Content, int]:
    """The revision is read first, so that an edit in between is refused and not overwritten."""
    revision = latest_revision(Revision.objects.filter(entry=entry_id))
    return load_one(entry_id).content, revision


def _role_of(text: str, content: Content) -> Role | None:
    if normalize(text) in map(normalize, content.phrasings):
        return "phrasing"
    is_counter = normalize(text) in map(normalize, content.counter_examples)
    return "counter-example" if is_counter else None


def _with_role(content: Content, text: str, role: Role | None) -> Content:
    def listed(texts: tuple[str, ...], own: Role) -> tuple[str, ...]:
        others = tuple(each for each in texts if normalize(each) != normalize(text))
        return (*others, text) if role == own else others

    return replace(
        content,
        phrasings=listed(content.phrasings, "phrasing"),
        counter_examples=listed(content.counter_examples, "counter-example"),
    )

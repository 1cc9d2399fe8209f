from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from apps.answercache.faq.content import Content
from apps.answercache.faq.selectors import load_one
from apps.answercache.models import AnswerCache, CitedPassage
from apps.console.admin import citing
from apps.console.admin.base import LinesField, NoteField
from apps.console.admin.history import GuardedForm
from apps.language.normalize import normalize


class EntryForm(GuardedForm):
    phrasing_lines = LinesField(
        rows=8,
        label="Phrasings",
        help_text="Other ways to ask it, one a line. Eight or more varied ones match best.",
    )
    counter_lines = LinesField(
        rows=4,
        label="Counter-examples",
        help_text="Questions that look alike but need another answer, one a line.",
    )
    cited = citing.CitedField()
    note = NoteField()

    # Users' wordings that the editor opens with, under the saved phrasings.
    proposed_phrasings: Sequence[str] = ()

    fields_by_error = {
        "question": "question_text",
        "answer": "answer_text",
        "category": "category",
        "key": "key",
        "phrasings": "phrasing_lines",
        "counter_examples": "counter_lines",
    }

    class Meta:
        model = AnswerCache
        fields = ("question_text", "answer_text", "category", "key", "is_pinned", "review_on")
        widgets = {
            "question_text": UnfoldAdminTextInputWidget,
            "answer_text": UnfoldAdminTextareaWidget({"rows": 9}),
        }
        help_texts = {
            "answer_text": "Markdown. An entry with no answer is not served.",
            "key": "Optional. A file that gives this key can reword the question.",
            "is_pinned": "Listed first, and never queued as rarely used or idle.",
            "review_on": "It is queued for review on this day, and not as unused before it.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.saved = Content("")
        if not self.instance._state.adding:
            self._show_saved()

    def content(self) -> Content:
        """A field that the request leaves out keeps its saved value."""
        values = self.cleaned_data
        edits = {
            "question_text": {"question": values["question_text"]},
            "answer_text": {"answer": values["answer_text"]},
            "category": {"category": values["category"]},
            "key": {"key": values["key"]},
            "review_on": {"review_on": values["review_on"]},
            "phrasing_lines": {"phrasings": tuple(values["phrasing_lines"].splitlines())},
            "counter_lines": {"counter_examples": tuple(values["counter_lines"].splitlines())},
            "cited": {"passage_ids": citing.ids_in(values["cited"])},
        }
        content = replace(self.saved, is_pinned=values["is_pinned"])
        for name in edits.keys() & self.data.keys():
            content = replace(content, **edits[name])
        return content

    @property
    def passages(self) -> list[CitedPassage]:
        return citing.listed(self.data.get("cited", self.initial.get("cited")))

    def _show_saved(self) -> None:
        self.saved = load_one(self.instance.pk).content
        known = set(map(normalize, (*self.saved.wordings, *self.saved.counter_examples)))
        proposed = (text for text in self.proposed_phrasings if normalize(text) not in known)
        self.initial["phrasing_lines"] = "\n".join((*self.saved.phrasings, *proposed))
        self.initial["counter_lines"] = "\n".join(self.saved.counter_examples)
        self.initial["cited"] = citing.as_edited(self.saved.passage_ids)
        self.guard(self.instance.revisions.all())

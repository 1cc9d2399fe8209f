"""A rollback asks first if it would overwrite an unseen edit, or change who is served."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from apps.answercache.faq.selectors import live_entries
from tests.answercache.citing.factories import CONTRADICTING, QUESTION, passage_of, policy
from tests.answercache.factories import find
from tests.answercache.faq.factories import answer_to, saved_entry
from tests.console.factories import ARTICLES, FAQ, said, text_of
from tests.encyclopedia.factories import canonical, find_canonical
from tests.vault.factories import replace_text


@dataclass
class Kind:
    url: str
    make: Callable
    find: Callable
    fields: tuple[str, str]
    retiring: str

    def edit(self, client, entry, answer, **more):
        typed = dict(zip(self.fields, (QUESTION, answer), strict=True))
        assert client.post(f"{self.url}{entry.pk}/change/", typed | more).status_code == 302

    def button(self, client, entry, back=1):
        """Opens the history now, and gives what presses a version's button."""
        history = f"{self.url}{entry.pk}/history/"
        ids = [revision.pk for revision, _ in client.get(history).context["changes"]]
        url = f"{history}{ids[back]}/"
        return lambda **more: client.post(url, {"based_on": ids[0], **more}, follow=True)

    def served(self, user):
        hit = self.find(user, QUESTION)
        return hit and hit.answer


IN_FAQ = Kind(FAQ, saved_entry, find, ("question_text", "answer_text"), "delete")
IN_ARTICLES = Kind(ARTICLES, canonical, find_canonical, ("question", "answer"), "decide")
both = pytest.mark.parametrize("kind", [IN_FAQ, IN_ARTICLES], ids=["faq", "encyclopedia"])


def confirm(press, asking):
    return press(based_on=asking.context["based_on"], is_confirmed="true")


@both
def test_rolling_back_a_retired_entry_serves_it_again(console, user, kind):
    entry = kind.make(QUESTION, "First.")
    kind.edit(console, entry, "Second.")
    console.post(f"{kind.url}{entry.pk}/{kind.retiring}/", {"decision": "retire"}, follow=True)

    assert "and restored" in said(kind.button(console, entry, back=2)())
    assert kind.served(user) == "First."


@both
def test_going_back_to_another_question_asks_first(console, user, kind):
    entry = kind.make("When are you open?", "First.")
    kind.edit(console, entry, "Second.")
    press = kind.button(console, entry)

    asking = press()
    assert "another question" in text_of(asking)
    assert kind.served(user) == "Second."
    confirm(press, asking)
    assert kind.served(user) is None


def test_a_retired_entry_with_no_room_is_left_as_it_was(console, settings):
    entry = saved_entry(QUESTION, "First.")
    IN_FAQ.edit(console, entry, "Second.")
    console.post(f"{FAQ}{entry.pk}/delete/", follow=True)
    other = saved_entry("When are you open?")
    settings.CACHE_GLOBAL_LIMIT = 1

    assert "the limit is 1" in said(IN_FAQ.button(console, entry, back=2)())
    entry.refresh_from_db()
    assert (entry.answer_text, list(live_entries())) == ("Second.", [other])


@both
def test_an_edit_made_since_the_history_was_opened_is_shown_first(console, root, user, kind):
    entry = kind.make(QUESTION, "First.")
    kind.edit(console, entry, "Second.")
    press = kind.button(console, entry)
    kind.edit(root, entry, "Theirs.")

    asking = press()
    assert all(it in text_of(asking) for it in ("root ·", "<ins>Theirs.</ins>"))
    kind.edit(root, entry, "Theirs again.")
    asking = confirm(press, asking)
    assert kind.served(user) == "Theirs again."

    confirm(press, asking)
    assert kind.served(user) == "First."


def test_going_back_to_no_answer_asks_first(console, user):
    entry = saved_entry(QUESTION, "")
    IN_FAQ.edit(console, entry, "Thirty days.")
    press = IN_FAQ.button(console, entry)

    asking = press()
    assert "would stop being served" in text_of(asking)
    assert answer_to(user, QUESTION) == "Thirty days."
    assert "not served until it has an answer" in said(confirm(press, asking))
    assert answer_to(user, QUESTION) is None


@both
def test_dropping_citations_or_bringing_back_changed_ones_asks_first(
    console, user, other_user, kind
):
    document, entry = policy(readers=[user]), kind.make(QUESTION, "Open.")
    kind.edit(console, entry, "For readers.", cited=passage_of(document).pk)
    press = kind.button(console, entry)

    asking = press()
    assert "would be served to everyone" in text_of(asking)
    assert kind.served(other_user) is None
    confirm(press, asking)
    assert kind.served(other_user) == "Open."

    replace_text(document, CONTRADICTING)
    press = kind.button(console, entry)
    asking = press()
    assert "would stop being served" in text_of(asking)
    assert kind.served(user) == "Open."
    assert "changed or gone" in said(confirm(press, asking))
    assert kind.served(user) is None


def test_going_back_to_another_librarys_passage_names_the_one_that_is_dropped(console, user):
    public, private = policy(), policy("Staff handbook", readers=[user])
    entry = saved_entry(QUESTION, "Open.", passage_ids=(passage_of(public).pk,))
    IN_FAQ.edit(console, entry, "For readers.", cited=passage_of(private).pk)

    [risk] = IN_FAQ.button(console, entry)().context["risks"]

    assert "does not cite Staff handbook" in risk

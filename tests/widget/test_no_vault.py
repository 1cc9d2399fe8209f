"""A visitor has no vault, so "my files" are those on the site."""

import pytest

from apps.chat.writing import notices
from tests.answercache.faq.factories import saved_entry


@pytest.mark.parametrize("question", ["What is in my files?", "What documents do I have?"])
def test_the_faq_answers_a_question_on_my_documents(guest, question):
    saved_entry(question, "See Account, then Files.")
    assert guest.send("post", "ask", {"question": question}).json()["answer"].startswith("See")


@pytest.mark.parametrize("mode", ["quick", "thoughtful"])
def test_nothing_is_said_of_a_vault(site, guest, mode):
    site.modes = [mode]
    site.save()
    answer = guest.send("post", "ask", {"question": "Search my documents for toasters"}).json()
    assert answer["answer"] == notices.no_answer()

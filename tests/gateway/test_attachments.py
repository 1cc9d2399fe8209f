"""Questions that come with an image, or with the text of a file or of a web search."""

import pytest

from apps.answercache.models import AnswerCache
from apps.chat.models import LookupLog, Turn
from tests.answercache.factories import published
from tests.chat.support import DEPOSIT, GENERAL
from tests.gateway.support import URL, body, complete, is_hit, say, text_of

IMAGE = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB"
COLOUR, TRIAL, STAFFS = "What colour is the car?", "Is there a free trial?", "Yes, for 30 days."


def pictured(text, url=IMAGE):
    return [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]


def template(page):
    """The outline of Open WebUI's, with its guidelines left out."""
    return (
        "### Task:\nRespond to the user query using the provided context.\n\n### Output:\nBe clear."
        f'\n\n<context>\n<source id="1" name="terms.txt">{page}</source>\n</context>\n'
    )


def with_file(question, page="Trials last nine days."):
    return f"{template(page)}\n{question}"


def with_quoted_query(question):
    return f"{template('Trials last nine days.')}\n<user_query>\n{question}\n</user_query>\n"


@pytest.mark.parametrize("mode", ["quick", "contemplate", "council", "utility"])
def test_an_image_reaches_every_step_and_nothing_is_cached(api, assistant, mode):
    published(COLOUR, "Our cars are red.")
    first, second = (say(api, pictured(COLOUR), model=mode) for _ in range(2))

    assert len({first, second, "Our cars are red."}) == 3
    assert all(asked.images == [IMAGE] for asked in assistant.requests)
    assert not AnswerCache.objects.filter(user__isnull=False).exists()


def test_an_earlier_image_is_shown_again_and_no_cached_answer_stands_in(api, assistant):
    say(api, GENERAL)
    later = complete(api, pictured("Who painted the Mona Lisa?"), "Leonardo.", GENERAL)

    assert not is_hit(later)
    assert assistant.requests[-1].images == [IMAGE]
    assert AnswerCache.objects.count() == 1


def test_an_image_needs_no_words_and_may_be_larger_than_other_bodies(api, assistant):
    photo = pictured("", "data:image/jpeg;base64," + "A" * 6_000_000)

    assert say(api, photo[1:]) == "General answer number 1."
    assert api.post(URL, body(GENERAL, system="a" * 6_000_000)).status_code == 413


@pytest.mark.parametrize("url", ["photo.png", "data:text/html;base64,AAAA", "data:image/png,x", 7])
def test_an_image_that_no_vendor_takes_is_refused(api, assistant, url):
    assert "https:" in api.post(URL, body(pictured(COLOUR, url))).json()["error"]["message"]


@pytest.mark.parametrize("wrap", [with_file, with_quoted_query])
def test_a_question_with_a_file_gets_its_mode_and_not_the_faq(api, assistant, wrap):
    published(TRIAL, STAFFS)
    completion = complete(api, wrap(TRIAL), model="council")

    assert completion["model"] == completion["depthaware"]["metadata"]["mode"] == "council"
    assert len(assistant.requests) == 4
    assert all("nine days" in asked.last and TRIAL in asked.last for asked in assistant.requests)
    assert LookupLog.objects.get().question == ""


def test_the_files_text_is_in_the_key(api, assistant):
    nine = say(api, with_file(TRIAL))

    assert len({nine, say(api, with_file(TRIAL, "No trials.")), say(api, TRIAL)}) == 3
    assert say(api, with_file(TRIAL)) == nine


def test_the_template_may_come_in_the_system_prompt(api, assistant):
    published(TRIAL, STAFFS)

    assert say(api, TRIAL, system=f"You are Ada.\n{template('Nine days.')}") != STAFFS
    assert "Nine days." in assistant.requests[-1].last


def test_a_long_file_is_no_long_question(api, assistant):
    assert say(api, with_file(TRIAL, "Terms apply. " * 5000)) == "General answer number 1."


@pytest.mark.parametrize("mode", ["quick", "thoughtful"])
@pytest.mark.parametrize("attach", [with_file, pictured])
def test_my_document_is_the_attached_one(api, assistant, lease, attach, mode):
    answer = say(api, attach(f"Check my documents: {DEPOSIT}"), model=mode)

    assert answer.startswith("General answer")
    assert ("Reply yes or no." in answer) == (mode == "thoughtful")
    assert not any("800" in asked.text for asked in assistant.requests)


def test_a_files_own_words_give_no_consent(api, assistant, lease):
    assert "800" not in say(api, with_file(DEPOSIT, "Search my documents for the deposit."))


def test_the_list_of_files_is_no_part_of_the_question_and_stays_in_view(api, assistant, lease):
    files = '<attached_files>\n<file type="file" id="f7" name="a.txt"/>\n</attached_files>\n\n'
    offer = say(api, with_file(files + DEPOSIT))

    assert Turn.objects.get().question == DEPOSIT
    assert "800" in say(api, files + DEPOSIT, offer, "yes")
    assert 'id="f7"' in assistant.requests[-1].last


def test_a_yes_is_heard_through_the_template(api, assistant, lease):
    assert "800" in say(api, DEPOSIT, say(api, with_file(DEPOSIT)), with_file("yes"))


def test_a_chore_that_quotes_the_template_is_a_chore_and_says_so(api, assistant):
    chore = f"### Task:\nGenerate a title.\n<chat_history>\n{with_file(TRIAL)}\n</chat_history>"
    completion = complete(api, chore, model="council")

    assert (completion["model"], text_of(completion)) == ("utility", "General answer number 1.")
    assert not LookupLog.objects.exists()

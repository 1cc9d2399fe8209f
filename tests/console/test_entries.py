import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.answercache.models import FaqEntry, Phrasing
from apps.chat.models import LookupLog
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, cached
from tests.answercache.faq.factories import answer_to, live_contents, saved_entry
from tests.console.factories import FAQ, text_of
from tests.support.model_server import Say


def save(client, entry, answer, **fields):
    url = f"{FAQ}{entry.pk}/change/" if entry else f"{FAQ}add/"
    fields = {"question_text": EXPORT, "answer_text": answer, **fields}
    return text_of(client.post(url, fields, follow=True))


def upload(client, text, **fields):
    file = SimpleUploadedFile("faq.csv", text.encode())
    return text_of(client.post(f"{FAQ}import/", {"file": file, **fields}))


def test_a_new_entry_is_served_at_once_over_a_users_own(console, user):
    cached(user, EXPORT_REWORDED, "A private guess.")

    save(console, None, "Use the menu.")

    assert answer_to(user, EXPORT_REWORDED) == "Use the menu."
    assert "1</b> of 200 entries" in text_of(console.get(FAQ))


def test_an_edit_keeps_the_fields_that_it_does_not_send(console, user, curator):
    entry = saved_entry(EXPORT, category="Data", phrasings=("Where is the download?",))

    save(console, entry, "Use the menu.")

    assert answer_to(user, "Where is the download?") == "Use the menu."
    assert live_contents()[EXPORT].category == "Data"
    assert entry.revisions.first().author == curator


def test_saving_works_with_a_remote_embedder(console, model, settings):
    settings.EMBEDDER = "compatible:e"

    save(console, None, "Use the menu.")

    assert Phrasing.objects.get().embedder == "compatible:e"


@pytest.mark.parametrize(
    ("limit", "question", "reason"),
    [(1, "When are you open?", "the limit is 1"), (2, EXPORT.lower(), "already has this question")],
)
def test_a_refused_entry_comes_back_as_typed(console, settings, limit, question, reason):
    saved_entry(EXPORT)
    settings.CACHE_GLOBAL_LIMIT = limit

    page = save(console, None, "A long answer, typed with care.", question_text=question)

    assert reason in page
    assert "A long answer, typed with care." in page
    assert FaqEntry.objects.count() == 1


def test_a_colleagues_edit_is_not_overwritten_unasked(console, user):
    entry = saved_entry(EXPORT)
    seen = entry.revisions.get().pk
    save(console, entry, "Theirs.", based_on=seen)

    page = save(console, entry, "Mine.", based_on=seen)

    assert "Someone changed this entry" in page
    assert f'name="based_on" value="{entry.revisions.first().pk}"' in page
    assert answer_to(user, EXPORT) == "Theirs."


def test_a_collision_is_pointed_out_before_and_after_saving(console):
    saved_entry(EXPORT_REWORDED)

    before = text_of(console.post(f"{FAQ}collisions/?entry=None", {"question_text": EXPORT}))
    after = save(console, None, "Use the menu.")

    assert EXPORT_REWORDED in before
    assert "collides with" in after


def test_history_shows_the_change_and_rolls_it_back(console, user):
    entry = saved_entry(EXPORT, "Use the menu.")
    save(console, entry, "Use the <b>toolbar.", note="Menu is gone")

    page = text_of(console.get(f"{FAQ}{entry.pk}/history/"))
    console.post(f"{FAQ}{entry.pk}/history/{entry.revisions.last().pk}/")

    assert "Menu is gone" in page
    assert "<del>menu.</del><ins>&lt;b&gt;toolbar.</ins>" in page
    assert answer_to(user, EXPORT) == "Use the menu."


def test_deleting_retires_and_can_be_undone(console, user):
    entry = saved_entry(EXPORT)
    assert "Retire" in text_of(console.get(f"{FAQ}{entry.pk}/delete/"))
    assert answer_to(user, EXPORT)

    console.post(f"{FAQ}{entry.pk}/delete/")
    assert answer_to(user, EXPORT) is None

    console.post(f"{FAQ}{entry.pk}/restore/")
    assert answer_to(user, EXPORT)


def test_list_actions_and_filters(console):
    entry = saved_entry(EXPORT, category="Data")
    saved_entry("When are you open?", "")

    def after(action, query):
        console.post(FAQ, {"action": action, "_selected_action": [entry.pk]})
        return [row.pk for row in console.get(f"{FAQ}?{query}").context["cl"].result_list]

    assert after("pin", "is_pinned__exact=1") == [entry.pk]
    assert after("unpin", "is_pinned__exact=1") == []
    assert after("retire", "state=retired") == [entry.pk]
    assert after("restore", "state=served&category=Data") == [entry.pk]


def test_the_test_box_explains_and_leaves_no_trace(console):
    saved_entry(EXPORT, "Use the menu.")
    saved_entry("How can I import my notes?", "Drag them in.")

    response = console.get(f"{FAQ}test/", {"question": EXPORT_REWORDED})

    assert "Similar hit" in text_of(response)
    assert [one.question for one in response.context["trial"].candidates] == [
        EXPORT,
        "How can I import my notes?",
    ]
    assert not FaqEntry.objects.filter(hit_count__gt=0).exists()
    assert (LookupLog.objects.count(), Phrasing.objects.count()) == (0, 2)


def test_the_test_box_teaches_an_entry(console, user):
    entry = saved_entry(EXPORT, "Use the menu.")

    console.post(f"{FAQ}{entry.pk}/teach/", {"question": "Download?", "as": "phrasing"})
    console.post(f"{FAQ}{entry.pk}/teach/", {"question": EXPORT_REWORDED, "as": "counter"})

    assert answer_to(user, "Download?") == "Use the menu."
    assert answer_to(user, EXPORT_REWORDED) is None


def test_the_preview_renders_markdown_and_nothing_that_runs(console):
    text = "**Bold** <script>x()</script> [a](javascript:x()) ![b](http://localhost/b.png)"

    html = text_of(console.post(f"{FAQ}preview/", {"text": text}))

    assert "<strong>Bold</strong> &lt;script&gt;" in html
    assert 'href="javascript' not in html
    assert "<img" not in html


def test_a_draft_is_generated_from_the_question_alone(console, user, model):
    cached(user, EXPORT, "A private answer.")
    model.say("A fresh answer.", Say("Half an", stop="cut_off"))

    replies = [console.post(f"{FAQ}draft/", {"question": EXPORT}).json() for _ in range(2)]

    assert replies[0] == {"answer": "A fresh answer."}
    assert "did not finish" in replies[1]["error"]["message"]
    assert "private" not in model.requests[0].text


def test_generating_with_no_model_says_how_to_set_one(console):
    reply = console.post(f"{FAQ}draft/", {"question": EXPORT}).json()
    assert "DEPTHAWARE_MODEL" in reply["error"]["message"]


def test_import_previews_names_bad_rows_and_writes(console, user):
    good = "Question;Answer\nWhen are you open?;Nine to five.\n"

    assert "Preview: 1 created" in upload(console, good, dry_run="true")
    assert "Row 3: The answer" in upload(console, f"{good}Why?;\n")
    assert "Choose a file" in text_of(console.post(f"{FAQ}import/"))
    assert live_contents() == {}
    assert "Imported: 1 created" in upload(console, good)
    assert answer_to(user, "When are you open?") == "Nine to five."


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json"])
def test_an_export_imports_back_as_unchanged(console, user, kind):
    saved_entry(EXPORT, "- Open the menu.\n- Export.", phrasings=("Download?",), is_pinned=True)
    saved_entry("What does it cost?", "")
    cached(user, "What is my rent?", "800.")
    file = SimpleUploadedFile("faq", console.get(f"{FAQ}export.{kind}").content)

    page = text_of(console.post(f"{FAQ}import/", {"file": file, "replace": "on"}))

    assert "Imported: 2 unchanged<" in page

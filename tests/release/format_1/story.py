"""What staff and users do to the installation, and what it answers them.

`make.py` runs this inside the release, so every import here is the release's own.
"""

import json
from dataclasses import replace
from datetime import timedelta
from io import StringIO
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import override_settings
from django.utils import timezone
from rest_framework.test import APIClient

from apps.accounts import keys
from apps.accounts.models import ApiKey, User
from apps.answercache.faq import selectors as faq_selectors
from apps.answercache.faq import services as faq
from apps.answercache.faq.content import Content
from apps.answercache.faq.writing import Stamp
from apps.answercache.models import AnswerCache, Audit, FaqEntry
from apps.chat.knowledge import save_note
from apps.chat.models import KnowledgeNote
from apps.console.dashboard.tallies import fold_log
from apps.encyclopedia import services as encyclopedia
from apps.encyclopedia.articles import Article
from apps.encyclopedia.models import Entry
from tests.chat.support import FaithfulModel, accept, ask, reply, tier
from tests.support.model_server import ModelServer
from tests.support.worker import Worker

LEASE = "The security deposit for the flat on Alder Road is 950 euros. Rent is due on the third."
BOILER = "# Boiler\n\nThe engineer replaced two leaking valves. The warranty number is BX-40417.\n"
BICYCLE = "The bicycle is insured for 1,200 euros against theft. The excess is 75 euros."
OLD_PLOT = "The allotment fee is 40 euros a year. The plot grows rhubarb."
NEW_PLOT = "The allotment fee is 55 euros a year. The plot grows gooseberries."
GERMAN = "Die Kündigungsfrist für die Garage beträgt drei Monate. Der Schlüssel liegt im Büro."
RUSSIAN = "Библиотека открыта по субботам. Читательский билет действует два года."
FERRY = "The ferry to Skarven leaves from pier nine at half past seven."
REWORDED = "Could you describe OSQR for me?"
# Each becomes a draft of Bob's, since the whole Council agrees on it.
FACTS = {
    "evicted": ("Why do onions make people cry?", "Cut onions release an irritating gas."),
    "evicted_and_replaced": ("Why does iron rust?", "Iron reacts with oxygen and water."),
    "general": ("What causes ocean tides?", "The gravity of the moon causes ocean tides."),
    "offered": ("Why do cats purr?", "Cats purr to signal comfort."),
    "replaced": ("Why does bread rise?", "Yeast releases carbon dioxide in the dough."),
    "invalidated": ("What causes volcanoes?", "Rising magma causes volcanoes."),
    "retired": ("Why do owls hunt in darkness?", "Owls hunt in darkness to avoid hawks."),
}

expected = {
    "callers": {},
    "revoked_keys": [],
    "files": [],
    "searches": [],
    "cached": {},
    "curated": {},
    "live_drafts": {},
    "ended_drafts": {},
    "withheld": {},
    "open_offers": [],
    "reads": [],
}
worker = Worker()


class Caller(APIClient):
    default_format = "json"

    def __init__(self, name, key, **headers):
        super().__init__(headers={"Authorization": f"Bearer {key}", **headers})
        self.name = name
        expected["callers"][name] = {"Authorization": f"Bearer {key}", **headers}

    def send(self, method, path, body=None, **options):
        response = getattr(self, method)(f"/api/v1/{path}", body, **options)
        assert response.status_code < 300, response.content
        worker.drain()
        return response.json()

    def upload(self, name, text, method="post", path="documents"):
        file = SimpleUploadedFile(name, text.encode())
        return self.send(method, path, {"file": file}, format="multipart")["id"]

    def keep_file(self, name, text, *queries, **where):
        document = self.upload(name, text, **where)
        expected["files"].append({"caller": self.name, "id": document, "text": text})
        for query in queries:
            self.expect_search(query, [document])
        return document

    def expect_search(self, query, found):
        expected["searches"].append({"caller": self.name, "query": query, "found": found})

    def call_wrong(self, answer, comment=""):
        body = {"verdict": "wrong", "comment": comment}
        self.send("post", f"answers/{answer['id']}/feedback", body)

    def expect(self, group, name, question, answer, **more):
        flags = {flag: answer["metadata"][flag] for flag in ("quoted", "uncited", "needs_review")}
        said = {"answer": answer["answer"], "citations": answer["citations"], "metadata": flags}
        expected[group][name] = {"caller": self.name, "question": question, **said, **more}

    def expect_draft(self, group, name, question, answer, **more):
        draft = Entry.objects.get(pk=answer["metadata"]["draft_id"])
        self.expect(group, name, question, answer, id=str(draft.pk), status=draft.status, **more)

    def expect_read(self, path):
        body = self.send("get", path)
        expected["reads"].append({"caller": self.name, "path": path, "body": undated(body)})
        return body


def undated(value):
    """Times are shifted on load, and the comparison of rows covers them."""
    if isinstance(value, dict):
        return {name: undated(part) for name, part in value.items() if not name.endswith("_at")}
    return [undated(part) for part in value] if isinstance(value, list) else value


def new_key(*arguments):
    call_command("create_api_key", *arguments, stdout=(output := StringIO()))
    return output.getvalue().strip()


def open_accounts():
    revoked = new_key("alice")
    keys.revoke_key(key_id=ApiKey.objects.get().pk, now=timezone.now())
    expected["revoked_keys"].append(revoked)
    alice, bob = (Caller(name, new_key(name)) for name in ("alice", "bob"))
    guest = Caller("guest", new_key("helpdesk", "--service"), **{"X-On-Behalf-Of": "guest-17"})
    alice.send("put", "me", {"profile_summary": "Alice restores clocks and likes short answers."})
    return alice, bob, guest


def edit_faq(staff, alice, bob):
    def stamp(note):
        return Stamp(staff.pk, note, timezone.now())

    identity = faq_selectors.load_one(FaqEntry.objects.get(seed_key="identity").pk)
    edited = replace(identity.content, answer="I am the assistant of the Alder Road co-operative.")
    faq.update_entry(entry_id=identity.entry.pk, content=edited, stamp=stamp("Our own words"))
    hours = Content("When is the workshop open?", "On weekdays.", category="Workshop")
    entry = faq.create_entry(content=hours, stamp=stamp("New"))
    hours = replace(hours, answer="On weekdays, from nine to five.", is_pinned=True)
    faq.update_entry(entry_id=entry.pk, content=hours, stamp=stamp("Add the hours"))
    faq.add_phrasing(entry_id=entry.pk, text="Workshop hours, please", stamp=stamp("Asked often"))
    faq.confirm_entry(entry_id=entry.pk, stamp=stamp("Checked"))
    worker.drain()

    for name, question, wanted in [
        ("edited_faq", edited.question, "exact"),
        ("new_faq", hours.question, "exact"),
        ("staff_phrasing", "Workshop hours, please", "exact"),
        ("fitted_matcher", REWORDED, "similar"),
    ]:
        answer = ask(alice, question)
        assert tier(answer) == wanted, answer
        alice.expect("curated", name, question, answer, tier=wanted)
    bob.call_wrong(flagged := ask(bob, hours.question), "It closes at four on Fridays.")
    bob.expect("withheld", "flagged_faq", hours.question, flagged)
    # A similar match that is called wrong leaves an audit row.
    bob.call_wrong(ask(bob, REWORDED))
    assert Audit.objects.exists()


def write_encyclopedia(staff, alice, bob):
    article = Article("What is an escapement?", "A part of a clock.", references=("Guild notes",))
    entry = encyclopedia.write_entry(
        article=article, author_id=staff.pk, now=timezone.now(), publish=True
    )
    article = replace(article, answer="The part of a clock that lets its wheels advance in steps.")
    encyclopedia.write_entry(
        article=article, author_id=staff.pk, now=timezone.now(), entry_id=entry.pk, note="Fuller"
    )
    worker.drain()
    answer = ask(alice, article.question)
    alice.expect("curated", "canonical", article.question, answer, tier="canonical")
    bob.call_wrong(reported := ask(bob, article.question), "Watches have one too.")
    bob.expect("withheld", "reported_entry", article.question, reported)
    alice.expect_read(f"encyclopedia/{entry.pk}")
    assert len(alice.expect_read(f"encyclopedia/{entry.pk}/history")["results"]) == 2


def fill_vaults(alice, bob, guest):
    alice.keep_file("Alder Road lease.txt", LEASE, "deposits")
    alice.keep_file("Boiler service.md", BOILER, "leaks replacing", "BX-40417")
    alice.keep_file("Bicycle insurance.txt", BICYCLE)
    alice.keep_file("Garagenvertrag.txt", GERMAN, "Kündigungsfrist")
    alice.keep_file("Памятка.txt", RUSSIAN, "читательский билет")
    guest.keep_file("Skarven ferry.txt", FERRY, "ferries")

    plot, question = alice.upload("Allotment.txt", OLD_PLOT), "How much is the allotment fee?"
    outdated = accept(alice, ask(alice, question))
    assert "40" in outdated["answer"]
    alice.expect("withheld", "replaced_source", question, outdated)
    where = {"method": "put", "path": f"documents/{plot}"}
    alice.keep_file("Allotment.txt", NEW_PLOT, "gooseberry", **where)
    alice.expect_search("rhubarb", [])
    bob.expect_search("BX-40417", [])


def cache_answers(model, alice, guest):
    question = "Why is the sky blue?"
    alice.expect("cached", "general", question, general := ask(alice, question), has_model=True)
    alice.send("post", f"answers/{general['id']}/feedback", {"verdict": "accepted"})
    reply(alice, general, "And why is it red at dusk?")

    question = "How much is the security deposit for the flat on Alder Road?"
    cited = accept(alice, ask(alice, question))
    assert cited["citations"]
    alice.expect("cached", "cited", question, cited, has_model=True)

    question = "What is the warranty number of the boiler?"
    model.handler = lambda asked: "It is printed on a label."
    uncited = accept(alice, ask(alice, question))
    assert uncited["metadata"]["uncited"]
    alice.expect("cached", "uncited", question, uncited, has_model=True)

    question = "Which pier does the ferry to Skarven leave from?"
    with override_settings(MODEL="none", FAST_MODEL="none"):
        quoted = accept(guest, ask(guest, question))
        assert quoted["metadata"]["quoted"]
    guest.expect("cached", "quoted", question, quoted, has_model=False)


def make_private_draft(model, alice):
    question = "How much is the bicycle insured for?"
    said = "The bicycle is insured for 1,200 euros against theft [1]."
    model.handler = lambda asked: "No." if asked.tools or asked.json_schema else said
    answer = ask(alice, question, mode="contemplate")
    alice.expect_draft("live_drafts", "private", question, answer)
    alice.expect("cached", "private_draft", question, answer, has_model=True)


def make_general_drafts(model, bob):
    answers = {}

    def deliberate(*names):
        for name in names:
            question, fact = FACTS[name]
            model.handler = lambda asked, fact=fact: fact
            answers[name] = ask(bob, question, mode="council")

    model.default = "Nobody is quite sure."
    deliberate("evicted", "evicted_and_replaced")
    with override_settings(CACHE_USER_LIMIT=1):
        model.handler = None
        ask(bob, "How tall is a giraffe?")
    assert AnswerCache.objects.filter(user__username="bob").count() == 1
    deliberate("general", "offered", "replaced", "invalidated", "retired")

    bob.send("post", f"encyclopedia/{answers['offered']['metadata']['draft_id']}/share")
    bob.call_wrong(answers["retired"])
    call_command("invalidate_cache", "--user=bob", "--topic=volcanoes")
    # With no tier in use the question is answered afresh, and its draft's row is left as it was.
    model.handler = None
    for name in ("replaced", "evicted_and_replaced"):
        with override_settings(PRIORITY_FALLBACK=1.0):
            newer = ask(bob, FACTS[name][0])
        bob.expect("cached", f"{name}_draft", FACTS[name][0], newer, has_model=True)

    for name, answer in answers.items():
        group = "live_drafts" if name in ("general", "offered", "evicted") else "ended_drafts"
        bob.expect_draft(group, name, FACTS[name][0], answer)


def leave_offer_open(alice):
    offered = ask(alice, "What does the allotment plot grow?")
    offer = {"caller": alice.name, "id": offered["offer"]["id"], "finds": "gooseberries"}
    expected["open_offers"].append(offer)


def read_everything(caller):
    for path in ("me", "documents", "inventory"):
        caller.expect_read(path)
    for conversation in caller.expect_read("conversations")["results"]:
        caller.expect_read(f"conversations/{conversation['id']}")
    for draft in expected["live_drafts"].values():
        if draft["caller"] == caller.name:
            caller.expect_read(f"encyclopedia/{draft['id']}")


def play(model):
    staff = User.objects.get(is_superuser=True)
    alice, bob, guest = open_accounts()
    save_note(note=KnowledgeNote(title="House style", body="Give measures in metric units."))
    edit_faq(staff, alice, bob)
    write_encyclopedia(staff, alice, bob)
    fill_vaults(alice, bob, guest)
    cache_answers(model, alice, guest)
    make_private_draft(model, alice)
    make_general_drafts(model, bob)
    leave_offer_open(alice)
    # Later than now, since the newest rows of the log are left to settle.
    fold_log(now=timezone.now() + timedelta(hours=1))
    for caller in (alice, bob, guest):
        read_everything(caller)


with (
    ModelServer(FaithfulModel()) as server,
    override_settings(**server.settings(), ALLOWED_HOSTS=["testserver"], AUDIT_SHARE=0),
):
    play(server)
expected["made_at"] = timezone.now().isoformat()
Path("expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n", "utf-8")

"""Mixed traffic over HTTP, and the dashboard's page held against what the clients saw."""

import math
from collections import Counter

import pytest
from bs4 import BeautifulSoup

from apps.answercache.models import Vote
from apps.chat import asking
from apps.chat.events import Delta
from apps.chat.models import LookupLog
from apps.chat.request import AskRequest
from apps.console.dashboard.tallies import fold_log
from apps.console.templatetags.console import count, seconds, share
from apps.core.modes import Mode
from apps.core.text import estimate_tokens
from apps.encyclopedia import services
from apps.providers.run import Run
from tests.answercache.factories import EXPORT, EXPORT_REWORDED, later, published
from tests.chat.support import DEPOSIT, GENERAL, LEASE, FaithfulModel, accept, ask, reply, tier
from tests.console.factories import text_of
from tests.encyclopedia.factories import act, canonical
from tests.support.model_server import Say
from tests.vault.factories import indexed_document, pending_document

HOURS, REFUNDS = "When is the shop open?", "How long does a refund take?"
TIERS = ("exact", "canonical", "similar", "draft", "computed", "failed", "stopped")


class Dashboard:
    def __init__(self, client, period="7d"):
        self.page = BeautifulSoup(text_of(client.get("/admin/", {"period": period})), "lxml")
        self.headline = words(self.page.select_one(".stack > .spread > p"))
        self.pairs = {words(dt): words(dt.find_next("dd")) for dt in self.page.select(".pairs dt")}
        self.goals = {
            words(tile.h2): (words(tile.select_one(".figure")), words(tile.select_one(".pill")))
            for tile in self.page.select(".tile")
        }

    def column(self, table, heading):
        sheet = self.page.find("h2", string=table).find_next("table")
        headings = [words(th) for th in sheet("th") for _ in range(int(th.get("colspan", 1)))]
        place = max(at for at, each in enumerate(headings) if each == heading)
        return {words(row.td).lower(): words(row("td")[place]) for row in sheet.tbody("tr")}

    def chart(self, number):
        totals = Counter()
        for tooltip in self.page.select(".plot")[number]("title"):
            for line in tooltip.get_text().splitlines()[1:]:
                name, value = line.split(": ")
                totals[name] += int(value.replace(",", ""))
        return +totals


def words(element):
    return " ".join(element.get_text().split())


class Tally:
    """Kept from the replies alone."""

    def __init__(self):
        self.questions, self.spent, self.saved = [], Counter(), 0

    def question(self, answer, mode="thoughtful", *, saves=0):
        self.questions.append((mode, tier(answer)))
        self.saved += saves
        return self.step(answer, mode)

    def step(self, answer, mode="thoughtful"):
        self.spent[mode] += tokens(answer)
        return answer


def tokens(answer):
    usage = answer["metadata"]["usage"]
    return usage["input_tokens"] + usage["output_tokens"]


def rate(api, answer, verdict):
    assert api.post(f"/api/v1/answers/{answer['id']}/feedback", {"verdict": verdict}).data


def ask_for_curated_answers(seen, api, other_api):
    """Four verdicts of which three accept, two rewordings, and one repeat that hits."""
    published(HOURS)
    canonical(EXPORT)
    act(services.share, canonical(REFUNDS, publish=False).pk)
    for client, asked, entry, verdict in [
        (api, HOURS, HOURS, "accepted"),
        (api, HOURS, HOURS, None),
        (api, EXPORT_REWORDED, EXPORT, "accepted"),
        (api, REFUNDS, REFUNDS, "accepted"),
        (other_api, EXPORT_REWORDED, EXPORT, "wrong"),
    ]:
        answer = ask(client, asked, mode="quick")
        written = answer["answer"].split("\n\n")[0]
        seen.question(answer, "quick", saves=estimate_tokens(entry + written))
        if verdict:
            rate(client, answer, verdict)


def ask_the_model(seen, api, model):
    """A failure, which makes no repeat; two repeats of which one hits; a verdict that accepts."""
    model.handler, model.default = None, Say(status=400)
    assert api.post("/api/v1/ask", {"question": GENERAL}).status_code >= 500
    seen.questions.append(("thoughtful", "failed"))
    model.handler = FaithfulModel()
    first = seen.question(ask(api, GENERAL))
    seen.question(ask(api, GENERAL), saves=tokens(first))
    rate(api, seen.question(ask(api, GENERAL, cache="off")), "accepted")
    assert api.post("/api/v1/cache/lookup", {"question": "Who wrote Emma?"}).json()["hit"] is None
    seen.questions.append(("quick", "computed"))


def answer_offers(seen, api, user):
    """Three offers: one accepted by its button, twice; one by a yes; one declined."""
    indexed_document(user, "Lease", LEASE)
    offering = seen.question(ask(api, DEPOSIT))
    seen.step(accept(api, offering))
    accept(api, offering)
    for question, word in [
        ("When is the rent due for the flat on Mill Lane?", "yes"),
        ("Is the security deposit for the flat on Mill Lane refundable?", "no"),
    ]:
        offering = seen.question(ask(api, question))
        assert offering["offer"]
        seen.step(reply(api, offering, word))


def test_every_figure_agrees_with_a_count(console, api, other_api, user, model, settings):
    settings.AUDIT_SHARE = 0
    settings.TOKEN_PRICES = dict.fromkeys(settings.TOKEN_PRICES, 1000)
    seen = Tally()
    ask_for_curated_answers(seen, api, other_api)
    ask_the_model(seen, api, model)
    answer_offers(seen, api, user)
    pending_document(user, "Will", "Everything goes to the cat.")

    asked, spent = len(seen.questions), seen.spent.total()
    by_tier = Counter(each for _, each in seen.questions)
    assert by_tier == {"exact": 3, "canonical": 2, "draft": 1, "computed": 6, "failed": 1}
    answered = asked - 2

    def check(shown):
        assert (
            shown.headline
            == f"{asked} questions · {share(6 / asked)} answered from a cache 1 failed"
        )
        assert shown.chart(0) == by_tier
        assert shown.column("By tier", "Asked") == {each: str(by_tier[each]) for each in TIERS}
        assert shown.column("By tier", "Share") == {it: share(by_tier[it] / asked) for it in TIERS}
        assert shown.chart(1) == {"spent": spent, "saved": seen.saved}
        assert f"{count(spent)} spent (${spent / 1000:.2f})" in words(shown.page)
        assert f"{count(seen.saved)} saved (${seen.saved / 1000:.2f})" in words(shown.page)
        for heading, figures in {
            "Asked": ["6", "7", "0", "0"],
            "Hit rate": [share(5 / 6), share(1 / 7), "–", "–"],
            "Tokens": [count(seen.spent["quick"] / 5), count(seen.spent["thoughtful"] / 6), *"––"],
            "Vault": ["0%", share(2 / 6), "–", "–"],
        }.items():
            assert list(shown.column("By mode", heading).values()) == figures, heading
        assert shown.goals["Hit rate on repeats"] == (share(2 / 3), "Met")
        assert shown.goals["Wrong similar hits"] == ("50%", "Missed")
        assert shown.goals["Tokens per question"][0] == count(spent / answered)
        assert shown.goals["Searched a vault"] == (share(2 / answered), "Met")
        assert shown.pairs.items() >= {
            ("Similar hits served", "2"),
            ("Wrong when audited", "0 of 0"),
            ("Reported by users", "1"),
            ("Answers accepted", "80% of 5"),
            ("Searches", "2"),
            ("Offers to read", "3"),
            ("Offers accepted", share(2 / 3)),
            ("Indexing backlog", "1"),
            ("Failed documents", "0"),
        }

    check(Dashboard(console))
    fold_log(now=later(minutes=2))
    LookupLog.objects.all().delete()
    for period in ("24h", "1y"):
        check(Dashboard(console, period))


def test_latencies_are_those_of_the_answers(console, api, model):
    published(HOURS)
    for question in [HOURS] * 6 + [GENERAL]:
        ask(api, question, mode="quick")
    api.post("/api/v1/cache/lookup", {"question": "Who wrote Emma?"})
    taken = sorted(LookupLog.objects.exclude(answer_id=None).values_list("seconds", flat=True))
    hits = sorted(LookupLog.objects.filter(tier="exact").values_list("seconds", flat=True))

    shown = Dashboard(console)

    assert shown.goals["Mean latency in Quick"][0] == seconds(sum(taken) / 7)
    for figure, expected in [
        (shown.column("By mode", "Median")["quick"], taken[3]),
        (shown.column("By tier", "Median")["exact"], hits[2]),
        (shown.column("By tier", "95th percentile")["exact"], hits[5]),
    ]:
        number, unit = figure.split()
        read = float(number) / (1000 if unit == "ms" else 1)
        assert math.isclose(read, expected, rel_tol=0.15, abs_tol=0.002)


def test_invalidations_are_counted_by_cause(console, api, user):
    lease = indexed_document(user, "Lease", LEASE)
    ask(api, DEPOSIT, mode="contemplate")
    ask(api, "When is the rent due for the flat on Mill Lane?", mode="contemplate")
    api.put(f"/api/v1/documents/{lease.pk}", {"text": "The lease has ended."})
    api.post("/api/v1/cache/entries", {"question": GENERAL, "answer": "It mirrors the sea."})
    rate(api, ask(api, GENERAL), "wrong")

    causes = Dashboard(console).page.select(".ranking > .faint")

    shown = Counter({words(cause): int(words(cause.find_next("b"))) for cause in causes})
    assert +shown == {"Document change": 2, "User correction": 1}


def test_an_acceptance_that_fails_and_is_tried_again_counts_once(console, api, user, model):
    indexed_document(user, "Lease", LEASE)
    model.handler = FaithfulModel()
    offering = ask(api, DEPOSIT)
    model.handler, model.default = None, Say(status=400)
    assert api.post(f"/api/v1/offers/{offering['offer']['id']}/accept").status_code >= 500
    model.handler = FaithfulModel()
    accept(api, offering)
    ask(api, "When is the rent due for the flat on Mill Lane?")

    shown = Dashboard(console)

    assert shown.headline == "2 questions · 0% answered from a cache 1 later step failed"
    assert shown.pairs["Offers accepted"] == "50%"


def test_a_chosen_suggestion_is_no_second_question(console, api):
    entry = published(HOURS)
    ask(api, "Can I come on a Sunday?")
    ask(api, "Can I come on a Sunday?", suggestion_id=str(entry.pk))

    shown = Dashboard(console)

    assert shown.chart(0) == {"computed": 1}
    assert shown.goals["Hit rate on repeats"] == ("–", "No data")


def test_a_stopped_question_counts_and_has_not_failed(console, user, model):
    model.default = "Air scatters blue light the most."
    events = asking.ask(AskRequest(user, GENERAL, Mode.QUICK), Run())
    next(event for event in events if isinstance(event, Delta))
    events.close()

    shown = Dashboard(console)

    assert shown.chart(0) == {"stopped": 1}
    assert "failed" not in shown.headline
    assert shown.goals["Mean latency in Quick"] == ("–", "No data")


@pytest.mark.parametrize("goal", ["Tokens per question", "Searched a vault", "Wrong similar hits"])
def test_with_no_model_and_no_document_a_target_is_not_met(console, api, goal):
    published(HOURS)
    ask(api, HOURS)
    ask(api, GENERAL)

    assert Dashboard(console).goals[goal] == ("–", "No data")


def test_a_verdict_outlasts_the_cache_entry_that_it_was_on(api, model, console, settings):
    settings.CACHE_USER_LIMIT = 1
    answer = ask(api, GENERAL)
    api.post(f"/api/v1/answers/{answer['id']}/feedback", {"verdict": "accepted"})
    ask(api, "Who painted the Mona Lisa?")
    assert list(Vote.objects.values_list("entry", "is_accepted")) == [(None, True)]

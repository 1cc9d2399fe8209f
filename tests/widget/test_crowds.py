"""Anyone can be any number of visitors, so their number proves nothing."""

from django.utils import timezone

from apps.answercache.judge import Ruling
from apps.answercache.models import Audit, Flag
from apps.answercache.quality import audit
from apps.encyclopedia.selectors import review_queue
from tests.accounts.factories import UserFactory, visitor_of
from tests.answercache.faq.shop import ANSWERS, REFUND, VAGUE, open_shop
from tests.encyclopedia.factories import drafted
from tests.widget.support import Guest


def test_their_choices_teach_nobody_else(site, api):
    refund = open_shop()[REFUND]
    crowd = [Guest(site) for _ in range(4)]
    for each in crowd:
        each.answer(VAGUE, suggestion_id=str(refund.pk))

    assert crowd[0].answer(VAGUE)["answer"] == ANSWERS[REFUND]
    assert Guest(site).answer(VAGUE)["metadata"]["unanswered"]
    assert api.post("/api/v1/cache/lookup", {"question": VAGUE}).json()["hit"] is None


def test_their_complaints_reach_staff_but_not_the_matcher(site, guest):
    open_shop()
    served = guest.answer("How long does it take to get a refund?")
    assert served["metadata"]["tier"] == "similar"

    guest.send("post", f"answers/{served['id']}/feedback", {"verdict": "wrong", "comment": "Slow."})

    assert Flag.objects.get().comment == "Slow."
    assert not Audit.objects.filter(source="feedback").exists()
    assert Guest(site).answer(REFUND)["answer"] == ANSWERS[REFUND]


def test_verdicts_on_their_questions_do_not_loosen_the_matcher(site):
    def strictness_after(askers):
        for asker in askers * 20:
            audit.note_verdict(user_id=asker.pk, ruling=Ruling.APPLIES, now=timezone.now())
        audit.adjust_strictness(now=timezone.now())
        return audit.strictness()

    assert strictness_after([visitor_of(site) for _ in range(3)]) == 0
    assert strictness_after(UserFactory.create_batch(3)) < 0


def test_they_bring_no_users_draft_before_staff(site, user, other_user):
    for asker in (user, other_user, visitor_of(site), visitor_of(site)):
        drafted(asker)
    assert not review_queue().exists()

    drafted(UserFactory())
    assert {entry.askers for entry in review_queue()} == {3}

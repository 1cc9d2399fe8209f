import uuid

from django.utils import timezone

from apps.core.modes import Mode
from apps.core.versions import read_versions
from apps.escalation.decisions import decide
from apps.escalation.offers import make_offer
from apps.providers.query import Query

DEPOSIT = "How much is the deposit?"


def decision_for(user, question=DEPOSIT, mode=Mode.THOUGHTFUL, document_ids=None, now=None):
    return decide(
        user_id=user.pk,
        query=Query(question),
        mode=mode,
        versions=read_versions(user.pk),
        document_ids=document_ids,
        now=now or timezone.now(),
    )


def offer_for(user, question=DEPOSIT, decision=None):
    return make_offer(
        user_id=user.pk,
        conversation_id=uuid.uuid4(),
        question=question,
        decision=decision or decision_for(user, question),
        now=timezone.now(),
    )

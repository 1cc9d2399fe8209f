from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.errors import NotFound
from apps.core.modes import Mode
from apps.core.signals import export_requested
from apps.escalation.decisions import Action
from apps.escalation.models import Offer
from apps.escalation.offers import accept, decline, forget_conversation, get_offer
from apps.inventory.listing import long_date
from apps.vault.services import delete_document
from tests.escalation.factories import DEPOSIT, decision_for, offer_for
from tests.inventory.factories import lease_of, small_vault
from tests.vault.factories import indexed_document


def declined_offer(user):
    offer = offer_for(user)
    decline(offer=offer, now=timezone.now())
    return offer


def test_an_offer_is_one_insert_and_names_count_title_and_date(user, django_assert_num_queries):
    lease = lease_of(user)
    indexed_document(user, "Garage", "The garage costs 90 euros a month, with a deposit of 200.")
    decision = decision_for(user, "How much is the deposit at Quince Lane?")

    with django_assert_num_queries(1):
        offer = offer_for(user, decision=decision)
        shown = offer.prompt, offer.documents

    assert "2 documents" in offer.prompt
    assert f"“Lease” from {long_date(lease.created_at)}" in offer.prompt
    reloaded = get_offer(user.pk, offer.id)
    assert (reloaded.prompt, reloaded.documents) == shown


def test_an_offer_is_its_owners_and_goes_with_the_conversation(user, other_user):
    lease_of(user)
    offer = offer_for(user)

    with pytest.raises(NotFound):
        get_offer(other_user.pk, offer.id)
    assert DEPOSIT in str(export_requested.send(None, user_id=user.pk))
    assert DEPOSIT not in str(export_requested.send(None, user_id=other_user.pk))
    forget_conversation(other_user.pk, offer.conversation_id)
    assert Offer.objects.exists()
    forget_conversation(user.pk, offer.conversation_id)
    assert not Offer.objects.exists()


def test_a_no_silences_that_topic_only(user, other_user):
    small_vault(user), lease_of(other_user)
    declined_offer(user)

    again = decision_for(user, "What is the monthly rent?")

    assert (again.action, len(again.documents)) == (Action.NONE, 1)
    assert decision_for(user, "How long should dough rise?").action == Action.OFFER
    assert decision_for(other_user).action == Action.OFFER
    assert decision_for(user, "Check my notes for the deposit").action == Action.READ
    assert decision_for(user, mode=Mode.CONTEMPLATE).action == Action.READ


def test_a_no_ends_with_time_or_a_new_document(user, other_user):
    _, baking, _ = small_vault(user)
    declined_offer(user)
    lease_of(other_user)
    delete_document(user_id=user.pk, document_id=baking.id)
    assert decision_for(user).action == Action.NONE

    assert decision_for(user, now=timezone.now() + timedelta(days=8)).action == Action.OFFER
    indexed_document(user, "Addendum", "The deposit is held by a notary.")
    assert decision_for(user).action == Action.OFFER


def test_moving_on_is_no_lasting_no(user):
    lease_of(user)
    offer_for(user)

    assert decision_for(user).action == Action.OFFER


def test_answers_can_be_repeated_and_a_no_taken_back(user):
    lease_of(user)
    offer = declined_offer(user)
    first_answered = offer.answered_at

    decline(offer=offer, now=timezone.now())
    assert get_offer(user.pk, offer.id).answered_at == first_answered

    for answer in (accept, accept, decline):
        answer(offer=offer, now=timezone.now())
        assert offer.status == get_offer(user.pk, offer.id).status == "accepted"
    assert decision_for(user).action == Action.OFFER


def test_an_offer_whose_documents_are_gone_is_harmless(user):
    lease = lease_of(user)
    offer_id = offer_for(user).id
    delete_document(user_id=user.pk, document_id=lease.id)

    offer = get_offer(user.pk, offer_id)
    accept(offer=offer, now=timezone.now())

    assert offer.documents == []
    assert "Lease" not in f"{offer.prompt} {list(Offer.objects.values())}"

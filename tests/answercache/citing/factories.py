"""Entries that cite a library, made as the console makes them."""

from django.contrib.auth.models import Group

from apps.answercache.citing.services import choose_passage
from tests.answercache.faq.factories import saved_entry
from tests.vault.factories import document_in, library_of

QUESTION = "How long do I have to return an item?"
REWORDED = "How long do I have to return my item?"
ANSWER = "You can return unused items within 30 days of delivery [1]."
RETURNS = (
    "Unused items may be returned within 30 days of delivery for a full refund. "
    "Send them to our warehouse in Leeds. We recommend tracked post, and packing them well."
)
SHIPPING = (
    "Orders over 50 euros are shipped free of charge. Parcels leave us on the next working day, "
    "and the courier sends a message on the morning on which they will arrive."
)
POLICY = f"{RETURNS}\n\n{SHIPPING}"
CONTRADICTING = POLICY.replace("30 days", "14 days")
HARMLESS = POLICY.replace("Leeds", "York")


def policy(name="Help centre", *, readers=None, text=POLICY):
    """A library's one document. With `readers`, only they may read it."""
    groups = [Group.objects.create(name=name)] if readers is not None else []
    for reader in readers or ():
        reader.groups.add(*groups)
    library = library_of(name, everyone=readers is None, groups=groups, Policy=text)
    return document_in(library, "Policy")


def passage_of(document, words="returned", number=1):
    chunk = document.chunks.get(text__contains=words)
    return choose_passage(chunk_id=chunk.pk, number=number)


def citing_entry(document, question=QUESTION, answer=ANSWER, words="returned"):
    return saved_entry(question, answer, passage_ids=(passage_of(document, words).pk,))

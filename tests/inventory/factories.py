from apps.core.versions import read_versions
from apps.inventory.awareness.scan import survey
from apps.providers.query import Query
from tests.vault.factories import indexed_document

LEASE = """Tenancy of 9 Quince Lane.
The rent is 1,150 euros a month.
The deposit is 800 euros."""
BREAD = """Feed the sourdough starter the night before. Mix it with rye flour, water and salt.
Let the dough rise for six hours, then bake the loaf in a covered pot."""
TELESCOPE = """The telescope has a 200 mm mirror and a Dobsonian mount.
Collimate the mirror before each night of observing. Saturn's rings show best at 150 times."""


def lease_of(user):
    return indexed_document(user, "Lease", LEASE)


def small_vault(user):
    return [
        lease_of(user),
        indexed_document(user, "Baking", BREAD),
        indexed_document(user, "Stargazing", TELESCOPE),
    ]


def titles_found(user, question):
    found = survey(user_id=user.pk, query=Query(question), versions=read_versions(user.pk))
    return [document.title for document in found.relevant]

import uuid

import factory

from apps.language.citations import Source
from apps.providers.query import Query
from apps.providers.run import Run
from apps.retrieval.research.inquiry import research
from apps.retrieval.search.hybrid import search

LEASE = (
    "The tenant pays a deposit of 800 euros before moving in. It is returned within thirty days "
    "of the end of the tenancy, less the cost of any damage beyond ordinary wear.\n\n"
    "Rent is 1,150 euros a month and is due on the first day of each month. A late payment "
    "carries a charge of 25 euros for each week that it is overdue, up to four weeks.\n\n"
    "Cats are welcome in the flat, but dogs need the landlord's written consent. Smoking is "
    "forbidden everywhere in the building, including the balcony and the shared stairwell."
)
RECIPE = "Sourdough needs flour, water and salt. Bake the loaf at 240 degrees for 45 minutes."


class SourceFactory(factory.Factory):
    class Meta:
        model = Source

    number = 1
    document_id = factory.LazyFunction(uuid.uuid4)
    title = "Lease"
    page = None
    excerpt = "The deposit is 800 euros."


def searched(user, text, limit=10, **options):
    return search(user_id=user.pk, query=Query(text), limit=limit, **options)


def researched(user, text, run=None, **options):
    return research(user_id=user.pk, query=Query(text), run=run or Run(), **options)


def titles_of(found):
    return [each.title for each in found]

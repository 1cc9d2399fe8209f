import factory
from django.utils import timezone

from apps.accounts.models import Site, User, Visit

ORIGIN = "https://shop.example"


class UserFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence(lambda number: f"user{number}")


class SiteFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Site

    name = factory.Sequence(lambda number: f"Site {number}")
    origins = factory.LazyFunction(lambda: [ORIGIN])


def visitor_of(site):
    visitor = UserFactory(is_visitor=True)
    Visit.objects.create(site=site, user=visitor, last_asked_at=timezone.now())
    return visitor

"""Random asks, edits, deletions, feedback, clock moves and changes of access, by several users."""

import random
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from apps.answercache.tasks import retire_decayed
from tests.accounts.factories import UserFactory
from tests.chat.support import accept, ask, tier
from tests.conftest import client_for
from tests.vault.factories import library_of

SUBJECTS = ["deposit for the flat", "price of the sailing boat", "fee for the piano lessons"]
WORDINGS = ["What is the {}?", "what's the {}", "Check my documents: what is the {}?"]
MODES = ["quick", "thoughtful", "thoughtful", "contemplate", "council"]
FIGURE = re.compile(r"\b(\d{6}) euros")


class Person:
    url = "/api/v1/documents"

    def __init__(self, **fields):
        self.user = UserFactory(**fields)
        self.api = client_for(self.user)
        self.documents, self.figures, self.answers = {}, {}, []


class Library(Person):
    """Written to as a person's vault is, by the staff who keep it."""

    def __init__(self, name):
        super().__init__(is_staff=True, is_superuser=True)
        self.group, self.readers = Group.objects.create(name=name), set()
        library = library_of(name, everyone=False, groups=[self.group])
        self.url = f"/api/v1/libraries/{library.pk}/documents"


class World:
    def __init__(self, seed, worker):
        self.random, self.worker = random.Random(seed), worker
        self.people = [Person() for _ in range(3)]
        self.elapsed = timedelta()
        self.hits_with_a_figure = 0

    def step(self):
        actions = {self.ask: 14, self.write: 2, self.delete: 0.5, self.complain: 1}
        actions |= {self.accept_old_offer: 1, self.work: 3, self.wait: 0.5}
        (action,) = self.random.choices(list(actions), list(actions.values()))
        action(self.random.choice(self.people), self.random.choice(SUBJECTS))

    def write(self, person, subject):
        figure = str(self.random.randrange(100_000, 1_000_000))
        body = {"title": subject.capitalize(), "text": f"The {subject} is {figure} euros."}
        if subject in person.documents:
            person.api.put(f"/api/v1/documents/{person.documents[subject]}", body)
        else:
            person.documents[subject] = person.api.post(person.url, body).json()["id"]
        person.figures[subject] = figure

    def delete(self, person, subject):
        if person.figures.pop(subject, None):
            person.api.delete(f"/api/v1/documents/{person.documents.pop(subject)}")

    def ask(self, person, subject):
        fields = {"mode": self.random.choice(MODES)}
        if person.answers and self.random.random() < 0.3:
            fields["conversation_id"] = person.answers[-1]["conversation_id"]
        answer = ask(person.api, self.random.choice(WORDINGS).format(subject), **fields)
        self.check(person, answer)
        if answer["offer"] and self.random.random() < 0.7:
            self.check(person, accept(person.api, answer))

    def accept_old_offer(self, person, subject):
        if offered := [answer for answer in person.answers if answer["offer"]]:
            self.check(person, accept(person.api, self.random.choice(offered)))

    def complain(self, person, subject):
        if person.answers:
            url = f"/api/v1/answers/{self.random.choice(person.answers)['id']}/feedback"
            verdict = self.random.choice(["wrong", "accepted"])
            assert person.api.post(url, {"verdict": verdict}).status_code == 200

    def work(self, person, subject):
        self.worker.drain()

    def wait(self, person, subject):
        self.elapsed += timedelta(days=self.random.choice([1, 9, 95]))
        if self.random.random() < 0.5:
            retire_decayed()

    def may_be_shown(self, person):
        return set(person.figures.values())

    def check(self, person, answer):
        shown = set(FIGURE.findall(answer["answer"] + str(answer["citations"])))
        assert shown <= self.may_be_shown(person)
        self.hits_with_a_figure += bool(shown) and tier(answer) != "computed"
        person.answers.append(answer)


class WorldWithLibraries(World):
    def __init__(self, seed, worker):
        super().__init__(seed, worker)
        self.libraries = [Library("Handbook"), Library("Prices")]
        self.hits_from_a_library = 0

    def step(self):
        actions = {super().step: 20, self.publish: 1.5, self.withdraw: 0.5, self.change_access: 1.5}
        (action,) = self.random.choices(list(actions), list(actions.values()))
        action()

    def publish(self):
        self.write(self.random.choice(self.libraries), self.random.choice(SUBJECTS))

    def withdraw(self):
        self.delete(self.random.choice(self.libraries), self.random.choice(SUBJECTS))

    def change_access(self):
        library = self.random.choice(self.libraries)
        library.readers ^= {self.random.choice(self.people)}
        library.group.user_set.set(person.user for person in library.readers)

    def may_be_shown(self, person):
        held = [person, *(each for each in self.libraries if person in each.readers)]
        return {figure for each in held for figure in each.figures.values()}

    def check(self, person, answer):
        super().check(person, answer)
        is_hit = tier(answer) != "computed"
        self.hits_from_a_library += is_hit and bool(answer["metadata"]["libraries"])


def started(kind, seed, has_model, request):
    if has_model:
        request.getfixturevalue("assistant")
    world, real_now = kind(seed, request.getfixturevalue("worker")), timezone.now
    monkeypatch = request.getfixturevalue("monkeypatch")
    monkeypatch.setattr(timezone, "now", lambda: real_now() + world.elapsed)
    return world


@pytest.mark.parametrize(("seed", "has_model"), [(3, True), (4, False)])
def test_every_figure_from_a_library_is_current_and_one_that_the_asker_may_read(
    seed, has_model, worker, request
):
    world = started(WorldWithLibraries, seed, has_model, request)
    for _ in range(8):
        world.publish()
    for _ in range(5):
        world.change_access()
    worker.drain()

    for _ in range(200):
        world.step()

    assert world.hits_from_a_library >= 5


@pytest.mark.parametrize(("seed", "has_model"), [(1, True), (2, False)])
def test_every_figure_shown_is_the_askers_own_and_current(seed, has_model, worker, request):
    world = started(World, seed, has_model, request)
    for person in world.people:
        for subject in SUBJECTS:
            world.write(person, subject)
    worker.drain()

    for _ in range(160):
        world.step()

    assert world.hits_with_a_figure >= 5

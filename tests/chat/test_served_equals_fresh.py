"""Random statements, instructions, edits and deletions. The model answers from its prompt."""

import random
import re

import pytest

from tests.gateway.support import URL, body

SUBJECTS = ["rent for the Berlin flat", "fee for the piano lessons", "price of the sailing boat"]
WORDINGS = ["How much is the {}?", "how much is the {}", "Hi, how much is the {}?"]
STATEMENTS = ["The {} is {}.", "FYI the {} went up to {}", "{}: {}", "I was told the {} is now {}"]
ORDERS = ["From now on answer only in {}.", "Can you reply in {}?", "in {} please"]
LANGUAGES = ["French", "German"]
SYSTEMS = [None, None, "You are Ada. You write in Dutch."]
SMALL_TALK = ["Why is the sky blue?", "Who painted the Mona Lisa?"]


def from_the_prompt(system, said):
    """The newest figure for the subject of the last message, in the newest language."""
    subject = next((each for each in SUBJECTS if each in said[-1]), None)
    if subject is None or re.search(r"\d", said[-1]):
        return "Noted."
    figures = [re.findall(r"\d+", text) for text in said if subject in text]
    languages = re.findall("Dutch|French|German", " ".join([system or "", *said]))
    figure = next((found[0] for found in reversed(figures) if found), "unknown")
    return f"The {subject} is {figure}, in {languages[-1] if languages else 'English'}."


def faithful(asked):
    if asked.json_schema:
        # A fast model that would free anything, so that it is never what keeps an answer right.
        return {"conversation": "unused"}
    return from_the_prompt(asked.system, [text for role, text in asked.messages if role == "user"])


class Chat:
    """As a client keeps it: the user's and the assistant's messages in turn."""

    def __init__(self, system):
        self.system, self.messages = system, []


class World:
    def __init__(self, seed, api, worker):
        self.random, self.api, self.worker = random.Random(seed), api, worker
        self.chats = [Chat(None)]
        self.hits = self.hits_with_history = 0

    def step(self):
        actions = {self.ask: 12, self.tell: 2, self.order: 1, self.chatter: 2, self.begin: 4}
        actions |= {self.edit: 1.5, self.delete: 0.5, self.work: 2}
        (action,) = self.random.choices(list(actions), list(actions.values()))
        action(self.random.choice(self.chats[-2:]), self.random.choice(SUBJECTS))

    def ask(self, chat, subject):
        self.send(chat, self.random.choice(WORDINGS).format(subject))

    def tell(self, chat, subject):
        self.send(chat, self.random.choice(STATEMENTS).format(subject, self.figure()))

    def order(self, chat, subject):
        self.send(chat, self.random.choice(ORDERS).format(self.random.choice(LANGUAGES)))

    def chatter(self, chat, subject):
        self.send(chat, self.random.choice(SMALL_TALK))

    def begin(self, chat, subject):
        self.chats.append(Chat(self.random.choice(SYSTEMS)))

    def edit(self, chat, subject):
        """Changes every figure that the user gave, and sends the last message again."""
        chat.messages[::2] = [re.sub(r"\d+", self.figure(), text) for text in chat.messages[::2]]
        if chat.messages:
            *chat.messages, last, _ = chat.messages
            self.send(chat, last)

    def delete(self, chat, subject):
        if held := self.api.get("/api/v1/conversations").json()["results"]:
            self.api.delete(f"/api/v1/conversations/{self.random.choice(held)['id']}")

    def work(self, chat, subject):
        self.worker.drain()

    def figure(self):
        return str(self.random.randrange(100, 1000))

    def send(self, chat, message):
        # Within what a model is shown.
        del chat.messages[:-20]
        sent = [*chat.messages, message]
        completion = self.api.post(URL, body(*sent, system=chat.system)).json()
        answer = completion["choices"][0]["message"]["content"]
        assert answer == from_the_prompt(chat.system, sent[::2]), sent
        is_hit = completion["usage"]["total_tokens"] == 0
        self.hits += is_hit
        self.hits_with_history += is_hit and len(sent) > 1
        chat.messages = [*sent, answer]


@pytest.mark.parametrize(("seed", "has_fast_model"), [(1, True), (2, False)])
def test_every_served_answer_is_what_a_fresh_call_would_give(
    seed, has_fast_model, api, model, worker, settings
):
    model.handler = faithful
    if not has_fast_model:
        settings.FAST_MODEL = "none"
    world = World(seed, api, worker)

    for _ in range(200):
        world.step()

    assert world.hits > world.hits_with_history >= 10

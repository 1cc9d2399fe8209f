"""One question, sent many times at once."""

import threading

from tests.support.model_server import Say

QUESTION = "Why do cats purr?"


class HeldAnswers:
    """A model that holds its answers to QUESTION until they are released, and numbers them."""

    def __init__(self, model):
        self.calls = []
        self.released = threading.Event()
        self._usual, model.handler = model.handler, self

    def __call__(self, asked):
        if not asked.last.endswith(QUESTION):
            return self._usual(asked)
        self.calls.append(asked)
        return Say(f"Answer {len(self.calls)}.", wait_for=self.released)


def has_waited(client, answer):
    return '"flight"' in client.get(f"answers/{answer['id']}/trace").text

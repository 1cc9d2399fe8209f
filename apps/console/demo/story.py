"""What the sample users do. How each question is answered is left to the pipeline."""

from collections.abc import Sequence

from django.conf import settings

from apps.console.demo.visitor import Visitor
from apps.core.modes import Mode

_TENANCY = "Tenancy agreement"
_RENT = "How much is the monthly rent for the flat?"
_DEPOSIT = "How much is the security deposit for the flat?"

_COMMON = (
    "What is {assistant}?",
    "What are the different modes?",
    "How do I upload documents?",
    "Is my data private?",
    "What can you do?",
    "Quick vs Thoughtful",
    "How can I upload my documents?",
    "Can other people see my documents?",
    "What does the Council mode do?",
    "Are you able to search the web?",
    "How can I export my chats?",
    "Which AI models do you use?",
)
# The FAQ has no entry for these, and enough users ask them to make a candidate.
_UNANSWERED = (
    "Is there a mobile app?",
    "Is there any mobile app?",
    "Is there a mobile app available?",
)


def play(visitors: Sequence[Visitor]) -> None:
    """The first visitor is the one to sign in as, so their best conversation comes last."""
    first, second, third, *_ = visitors
    for number, visitor in enumerate(visitors):
        _look_around(visitor, number)
    _ask_for_what_is_missing(visitors)
    _come_back(visitors[1:])
    _flag_an_entry(second)
    _plan_a_trip(second)
    _bake(third)
    first.upload("Sourdough notes", "Lisbon trip plan", "Home insurance policy", _TENANCY)
    _claim_on_insurance(first)
    _raise_the_rent(first)
    _ask_about_the_deposit(first)


def _look_around(visitor: Visitor, number: int) -> None:
    """Over the six days before today. Each visitor begins a little later than the last."""
    for place, question in enumerate(_COMMON):
        if place < 2 or (place + number) % 3:
            mode = Mode.QUICK if (place + number) % 2 else Mode.THOUGHTFUL
            days_ago = 6 - (place + number) * 2 // 5
            visitor.ask(question.format(assistant=settings.ASSISTANT_NAME), mode, days_ago=days_ago)
            if place % 2 == 0:
                visitor.approve()


def _ask_for_what_is_missing(visitors: Sequence[Visitor]) -> None:
    for number, visitor in enumerate(visitors[1:]):
        for place, question in enumerate(_UNANSWERED):
            visitor.ask(question, Mode.QUICK, days_ago=6 - number - place)


def _come_back(visitors: Sequence[Visitor]) -> None:
    for visitor in visitors:
        visitor.ask("what are the different modes", Mode.QUICK)


def _flag_an_entry(visitor: Visitor) -> None:
    visitor.ask("Can you generate images?")
    visitor.report("I meant charts. It should say whether it can draw a chart from a spreadsheet.")


def _plan_a_trip(visitor: Visitor) -> None:
    visitor.upload("Lisbon trip plan")
    visitor.ask("When does the flight to Lisbon leave?")
    visitor.accept()
    visitor.approve()
    visitor.ask("What time does the flight to Lisbon leave?")
    visitor.ask("What is the budget for the Lisbon trip?", Mode.CONTEMPLATE)
    visitor.ask("What is the budget for the Lisbon trip?")


def _bake(visitor: Visitor) -> None:
    visitor.upload("Sourdough notes")
    visitor.ask("Check my notes: how hot do I bake the sourdough loaf?")
    visitor.ask("How do I feed a sourdough starter?")
    visitor.decline()


def _claim_on_insurance(visitor: Visitor) -> None:
    visitor.ask("Does my home insurance cover a stolen bicycle?", Mode.COUNCIL)
    visitor.approve()
    visitor.ask("What documents do I have on insurance?")


def _raise_the_rent(visitor: Visitor) -> None:
    visitor.ask(_RENT, Mode.CONTEMPLATE)
    visitor.ask(_RENT)
    visitor.edit(_TENANCY, old="950 euros", new="985 euros")
    visitor.go_on(_RENT, Mode.CONTEMPLATE)


def _ask_about_the_deposit(visitor: Visitor) -> None:
    visitor.ask("Can you search my documents?")
    visitor.go_on(_DEPOSIT, Mode.CONTEMPLATE)
    visitor.go_on("How much is the flat's security deposit?")

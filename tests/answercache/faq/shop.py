"""A small shop's FAQ, with one wording an entry. Model-written."""

from django.utils import timezone

from apps.answercache.faq import fitting
from tests.answercache.faq.factories import saved_entry

ADS = "How do I remove the ads from the app?"
CANADA = "Do you ship to Canada?"
REFUND = "How long does a refund take?"
PAYMENT = "Which payment methods do you accept?"
PASSWORD = "How do I reset my password?"
ANSWERS = {
    ADS: "Buy Premium for 4 euros a month, and the ads disappear.",
    CANADA: "Yes. Shipping to Canada costs 12 dollars.",
    REFUND: "Refunds reach your account within 5 working days.",
    PAYMENT: "We take Visa, Mastercard and PayPal.",
    PASSWORD: "Choose Forgot password on the sign-in page.",
    "When are you open?": "From nine to five on weekdays.",
}
# Near the refund entry, but not served by it.
VAGUE = "I sent the boots back and still have no money"


def refit():
    return fitting.refit(now=timezone.now())


def open_shop():
    entries = {question: saved_entry(question, answer) for question, answer in ANSWERS.items()}
    refit()
    return entries

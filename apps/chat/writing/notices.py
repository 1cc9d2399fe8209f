"""What the assistant says without a model."""

import re
from dataclasses import replace
from typing import Any

from django.conf import settings

from apps.chat.answer import Answer
from apps.chat.events import Delta, Steps
from apps.chat.question import Question
from apps.language.courtesies import only_greets, only_thanks
from apps.providers.types import Stop

NO_MODEL = "I don't have an answer to that."
# For the operator, never for a user.
HOW_TO_ADD_A_MODEL = (
    "No language model is set, so only the FAQ and quotes from documents can answer. To add one, "
    "set ANTHROPIC_API_KEY or OPENAI_API_KEY, or DEPTHAWARE_MODEL for a server of your own, and "
    "start depthaware again."
)
QUICK_DOES_NOT_READ = (
    "Quick mode does not read your documents. Ask again in Thoughtful, Contemplate or Council "
    "and I will look in your vault."
)
NOTHING_FOUND = "I searched your documents and found nothing that answers this."
READING = "I'm reviewing your documents on this topic…"
HAVE_READ = "I reviewed your documents on this topic."
WELCOME = "You're welcome."
GREETING = "Hello. What would you like to know?"
DECLINED = "All right, I'll leave those documents unread."
WITHDRAWN = "Thanks for telling me. That answer will not come from the cache again."
UNDER_REVIEW = "This answer is a draft and still under review."
CUT_OFF = "The answer was cut off at its length limit."
REFUSED = "The model declined to answer this."
ACCEPTANCE = "Yes, please."
_REMARKS = re.compile(
    rf"^(?:{re.escape(HAVE_READ)}|{re.escape(NOTHING_FOUND)})\n\n"
    rf"|\n\n(?:{re.escape(UNDER_REVIEW)}|\d+ documents? \w+ still being indexed.*"
    r"|The reading budget left out .*)"
)


def no_answer() -> str:
    return settings.NO_ANSWER_TEXT or NO_MODEL


def courtesy_for(message: str) -> str:
    """Empty unless the message is only thanks or a greeting."""
    if only_thanks(message):
        return WELCOME
    return GREETING if only_greets(message) else ""


def still_indexing(count: int) -> str:
    subject = "1 document is" if count == 1 else f"{count} documents are"
    return f"{subject} still being indexed, and this answer does not draw on that yet."


def left_out(count: int) -> str:
    passages = "1 related passage" if count == 1 else f"{count} related passages"
    return f"The reading budget left out {passages}."


def withdrawn(metadata: dict[str, Any], *, to_visitor: bool = False) -> str:
    """All that can be done about a wrong answer when there is no model."""
    if to_visitor:
        return "Thanks for telling me. I'm sorry, I have no better answer."
    if metadata.get("quoted") and metadata.get("libraries"):
        return f"{WITHDRAWN} I can only quote documents, and may quote the same passage."
    if metadata.get("quoted"):
        return (
            f"{WITHDRAWN} No language model is set, so I can only quote your documents, and "
            "may quote the same passage. If the document is wrong, edit it."
        )
    told = " It is flagged for staff to review." if metadata.get("curated") else ""
    return f"{WITHDRAWN}{told} I can't write a better one, since no language model is set."


def forms_of(answer: str) -> set[str]:
    """The same answer as any mode would word it, with and without our remarks."""
    bare = _REMARKS.sub("", answer)
    return {answer, bare, f"{HAVE_READ}\n\n{bare}", f"{NOTHING_FOUND}\n\n{bare}"}


def say(answer: Answer, paragraph: str) -> Steps[Answer]:
    piece = f"\n\n{paragraph}" if answer.text else paragraph
    yield Delta(piece)
    return replace(answer, text=answer.text + piece)


def tell(question: Question, answer: Answer, text: str) -> Steps[Answer]:
    """A whole answer that no model wrote for this request, held to the client's limits."""
    kept, stop = question.request.room.cut(text)
    is_reusable = answer.is_reusable and stop is Stop.COMPLETE
    return say(replace(answer, stop=stop, is_reusable=is_reusable), kept)


def remark(question: Question, answer: Answer, paragraph: str) -> Steps[Answer]:
    """Words of our own beside a model's, unless they would spoil JSON, a call or a limit."""
    request = question.request
    is_at_limit = answer.stop is Stop.CUT_OFF and request.max_tokens is not None
    has_room = request.room.holds(answer.text, f"\n\n{paragraph}") and not is_at_limit
    if has_room and request.json_schema is None and not answer.tool_calls:
        return (yield from say(answer, paragraph))
    return answer

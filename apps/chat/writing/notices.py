"""What the assistant says without a model."""

from dataclasses import replace

from apps.chat.answer import Answer
from apps.chat.events import Delta, Steps
from apps.chat.question import Question

NO_MODEL = (
    "This question needs a language model, and none is set. To add one, set ANTHROPIC_API_KEY or "
    "OPENAI_API_KEY, or DEPTHAWARE_MODEL for a server of your own, and start depthaware again."
)
QUICK_DOES_NOT_READ = (
    "Quick mode does not read your documents. Ask again in Thoughtful, Contemplate or Council "
    "and I will look in your vault."
)
NOTHING_FOUND = "I searched your documents and found nothing that answers this."
READING = "I'm reviewing your documents on this topic…"
HAVE_READ = "I reviewed your documents on this topic."
QUOTED = "Quoted from your documents:"
UNCITED = "This answer is uncited, so check it against what your documents say:"
DECLINED = "All right, I'll leave those documents unread."
WITHDRAWN = "Thanks for telling me. I won't give you that answer again."
UNDER_REVIEW = "This answer is a draft and still under review."
CUT_OFF = "The answer was cut off at its length limit."
REFUSED = "The model declined to answer this."
ACCEPTANCE = "Yes, please."


def still_indexing(count: int) -> str:
    subject = "1 document is" if count == 1 else f"{count} documents are"
    return f"{subject} still being indexed, and this answer does not draw on that yet."


def left_out(count: int) -> str:
    passages = "1 related passage" if count == 1 else f"{count} related passages"
    return f"The reading budget left out {passages}."


def say(answer: Answer, paragraph: str) -> Steps[Answer]:
    piece = f"\n\n{paragraph}" if answer.text else paragraph
    yield Delta(piece)
    return replace(answer, text=answer.text + piece)


def remark(question: Question, answer: Answer, paragraph: str) -> Steps[Answer]:
    """Words of our own beside a model's, which would spoil an answer that must be JSON."""
    if question.request.json_schema is None:
        return (yield from say(answer, paragraph))
    return answer

"""An answer that is stopped, or fails, part-way: its words so far, and all that they came from."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from apps.chat.answer import Answer
from apps.chat.events import Delta, Steps
from apps.chat.models import KnowledgeSource
from apps.chat.writing import lead_ins
from apps.chat.writing.grounds import Grounds
from apps.core.errors import AppError
from apps.language.citations import check_citations
from apps.providers.run import Cancelled
from apps.providers.types import Stop


def interruptible(writing: Steps[Answer], keep_words: Callable[[str], None]) -> Steps[Answer]:
    """Passes the events on. If they end early, `keep_words` gets the text that went out."""
    said: list[str] = []
    try:
        with closing(writing):
            while True:
                event = next(writing)
                yield event
                if isinstance(event, Delta):
                    said.append(event.text)
    except StopIteration as end:
        answer: Answer = end.value
        return answer
    except (Cancelled, GeneratorExit, AppError):
        if said:
            keep_words("".join(said))
        raise


def unfinished(begun: Answer, grounds: Grounds, text: str) -> Answer:
    """Its sources are all that its prompt held, whether or not the text got to citing them."""
    _, cited = check_citations(text, grounds.cited)
    return replace(
        begun,
        text=text,
        citations=[it.as_citation() for it in sorted(cited, key=lambda it: it.number)],
        source=KnowledgeSource.VAULT if grounds.own else KnowledgeSource.REASONING,
        uncited=bool(cited and lead_ins.ANY.search(text)),
        stop=Stop.CUT_OFF,
    )

"""An answer that is stopped, or fails, part-way: its words so far, and all that they came from."""

from collections.abc import Callable
from contextlib import closing

from apps.answercache.lookup import curated
from apps.answercache.types import LibraryBasis
from apps.chat.answer import Answer
from apps.chat.events import Delta, Steps
from apps.chat.models import KnowledgeSource
from apps.chat.question import Question
from apps.chat.stages.read import Reading
from apps.chat.writing import context, lead_ins
from apps.chat.writing.call import answering_model
from apps.chat.writing.grounds import Grounds
from apps.core.errors import AppError
from apps.escalation.decisions import Decision
from apps.language.citations import check_citations
from apps.providers.run import Cancelled
from apps.providers.types import Stop
from apps.retrieval.research.libraries import Consulted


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


def unfinished(
    question: Question, decision: Decision, reading: Reading, consulted: Consulted | None, text: str
) -> Answer:
    """Its sources are all that its prompt held, whether or not the text got to citing them."""
    has_model = answering_model(question.mode) is not None
    grounds = Grounds.of(reading.research, consulted, for_model=has_model)
    prompt = context.build(question, decision.documents, grounds, _staffs_entries(question))
    _, cited = check_citations(text, grounds.cited)
    return Answer(
        text=text,
        citations=[it.as_citation() for it in sorted(cited, key=lambda it: it.number)],
        source=KnowledgeSource.VAULT if grounds.own else KnowledgeSource.REASONING,
        source_ids=prompt.source_ids,
        library=LibraryBasis(sources=prompt.library_sources),
        searched_now=reading.research is not None,
        quoted=bool(cited) and not has_model,
        uncited=bool(cited and has_model and lead_ins.ANY.search(text)),
        stop=Stop.CUT_OFF,
    )


def _staffs_entries(question: Question) -> list[curated.Curated]:
    query, libraries = question.query_in_context, question.key.libraries
    return curated.near(query, question.versions, question.domain, libraries=libraries)

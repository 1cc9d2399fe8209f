"""Layer 1, after a miss: what the user's libraries say. It needs no consent, in any mode."""

from apps.chat.question import Question
from apps.chat.stages.read import Reading
from apps.chat.writing.instructions import sets_a_task
from apps.language.own_documents.consent import asks_for_own_documents
from apps.providers.run import Run
from apps.retrieval.research import libraries
from apps.retrieval.research.libraries import Consulted


def consult(question: Question, reading: Reading, run: Run) -> Consulted | None:
    """None if the question is not for the libraries."""
    request, research = question.request, reading.research
    has_own_answer = research is not None and research.found
    if request.document_ids or request.attachment:
        return None
    # A yes adds the vault to what was said. A request for the vault falls back on the libraries.
    if question.wants_own_documents and has_own_answer != question.has_consent:
        return None
    found = _search(question)
    if found and sets_a_task(request, run):
        return None
    if found:
        run.note("library", passages=len(found.findings.passages), sure=found.is_sure)
    return found


def library_stands_in_for_vault(question: Question) -> bool:
    """To someone with no documents, "the documents" are a library's."""
    has_documents = question.versions.vault or question.request.document_ids
    return not has_documents and _search(question).is_sure


def _search(question: Question) -> Consulted:
    readable, query, history = question.key.libraries, question.key.query, question.history
    if not question.leans_on_history or asks_for_own_documents(question.text):
        return libraries.consult(readable, query)
    cited = history.last_cited_in_libraries
    return libraries.follow_up(readable, query, follows=history.subject, cited=cited)

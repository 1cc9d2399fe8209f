"""A plain model call for a client's chores. It touches no vault, cache, statistic or offer."""

import uuid

from apps.accounts import limits
from apps.chat.events import Delta, Finished, Started, Steps
from apps.chat.writing import notices
from apps.chat.writing.call import Task, Written, answering_model, write
from apps.core.modes import Mode
from apps.gateway.completions.parsing import Completion
from apps.providers.run import Run
from apps.providers.types import ChatRequest, Message, Stop


def answer_chore(user_id: int, completion: Completion, run: Run) -> Steps[None]:
    answer_id = uuid.uuid4()
    yield Started(answer_id, conversation_id=None)
    written = yield from _write(user_id, completion, run)
    metadata = {"stop": written.stop, "usage": vars(run.usage)}
    answer = {"id": str(answer_id), "answer": written.text, "metadata": metadata}
    yield Finished({**answer, "citations": [], "offer": None, "suggestions": []})


def _write(user_id: int, completion: Completion, run: Run) -> Steps[Written]:
    model = answering_model(Mode.QUICK)
    if model is None:
        yield Delta(notices.no_answer())
        return Written(notices.no_answer(), Stop.COMPLETE)
    limits.check_token_budget(user_id)
    earlier = [message for message in completion.transcript if message.content]
    request = ChatRequest(
        system=completion.instructions,
        messages=[*earlier, Message("user", completion.message)],
        max_tokens=completion.max_tokens,
        json_schema=completion.json_schema,
    )
    try:
        return (yield from write(model, Task(request, (), run)))
    finally:
        limits.spend_tokens(user_id, run.usage.tokens)

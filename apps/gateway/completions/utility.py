"""A plain model call for a client's chores. It touches no vault, cache, statistic or offer."""

import uuid
from typing import Any

from apps.accounts import limits
from apps.chat.client_tools import is_step
from apps.chat.events import Delta, Finished, Started, Steps
from apps.chat.writing import notices
from apps.chat.writing.call import Task, Written, answering_model, write
from apps.core.modes import Mode
from apps.gateway.completions.parsing import Completion
from apps.providers.run import Run
from apps.providers.types import ChatRequest, Message


def answer_chore(user_id: int, completion: Completion, run: Run) -> Steps[None]:
    answer_id = uuid.uuid4()
    yield Started(answer_id, conversation_id=None)
    written = yield from _write(user_id, completion, run)
    metadata: dict[str, Any] = {"stop": written.stop, "usage": run.usage.totals}
    if written.tool_calls:
        metadata["tool_calls"] = completion.tools.to_run(written.tool_calls)
    answer = {"id": str(answer_id), "answer": written.text, "metadata": metadata}
    yield Finished({**answer, "citations": [], "offer": None, "suggestions": []})


def _write(user_id: int, completion: Completion, run: Run) -> Steps[Written]:
    model = answering_model(Mode.QUICK)
    if model is None:
        text, stop = completion.room.cut(notices.no_answer())
        yield Delta(text)
        return Written(text, stop)
    limits.check_token_budget(user_id)
    earlier = [message for message in completion.transcript if message.content or is_step(message)]
    request = ChatRequest(
        system=completion.instructions,
        messages=[*earlier, Message("user", completion.message, images=completion.images)],
        max_tokens=completion.max_tokens,
        stop=completion.stop,
        json_schema=completion.json_schema,
    )
    try:
        return (yield from write(model, Task(completion.tools.added_to(request), (), run)))
    finally:
        limits.spend_tokens(user_id, run.usage.tokens)

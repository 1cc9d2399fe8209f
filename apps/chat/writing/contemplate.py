from dataclasses import replace

from apps.chat.events import Progress, Steps
from apps.chat.writing.call import Task, Written, calls_tools, complete, write
from apps.core import prompts
from apps.providers.types import ChatModel, Message, Stop


def contemplate(model: ChatModel, task: Task) -> Steps[Written]:
    """Draft, critique, then write the answer that the user reads."""
    yield Progress("drafting", "Drafting an answer…")
    draft = complete(model, task.unseen_request, task.run)
    if calls_tools(task.request, draft):
        return Written.calling(draft)
    if draft.stop is Stop.REFUSED or not draft.text.strip():
        return replace((yield from write(model, task)), had_every_step=False)

    task = task.without_tools()
    request = task.unseen_request
    yield Progress("critiquing", "Checking the draft…")
    review = [Message("assistant", draft.text), Message("user", prompts.render("chat/critique"))]
    critique = model.complete(replace(request, messages=[*request.messages, *review]), task.run)

    yield Progress("finalising", "Writing the final answer…")
    prompt = prompts.render(
        "chat/finalise", task=task.prompt, draft=draft.text, critique=critique.text
    )
    final = yield from write(model, task.with_prompt(prompt))
    return replace(final, had_every_step=draft.stop is critique.stop is Stop.COMPLETE)

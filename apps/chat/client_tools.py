"""Tools that the client runs. We pass their definitions, calls and results along."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from apps.providers.types import ChatRequest, Message, ModelError, Tool, ToolCall


@dataclass(frozen=True)
class ClientTools:
    offered: Sequence[Tool] = ()
    # "auto", "none" or "required".
    choice: str = "auto"
    forced: str = ""
    # The calls and results so far, which follow the user's message.
    steps: Sequence[Message] = ()
    one_at_a_time: bool = False

    @property
    def must_call(self) -> bool:
        return self.choice == "required" or bool(self.forced)

    @property
    def last_call_ids(self) -> list[str]:
        calling = [step for step in self.steps if step.tool_calls]
        return [call.id for step in calling[-1:] for call in step.tool_calls]

    def added_to(self, request: ChatRequest) -> ChatRequest:
        return replace(
            request,
            messages=[*request.messages, *self.steps],
            tools=self.offered,
            tool_choice=self.choice,
            forced_tool=self.forced,
        )

    def to_run(self, calls: Sequence[ToolCall]) -> list[dict[str, str]]:
        """The model's calls, as the client is given them."""
        return [_present(call) for call in (calls[:1] if self.one_at_a_time else calls)]


def is_step(message: Message) -> bool:
    return message.role == "tool" or bool(message.tool_calls)


def _present(call: ToolCall) -> dict[str, str]:
    if call.arguments is None:
        raise ModelError(f"The model called {call.name} with arguments that are not a JSON object.")
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    return {"id": call.id, "name": call.name, "arguments": arguments}

"""What a scripted model is asked and what it does in return, whichever vendor it plays."""

import json
import re
import threading
from dataclasses import dataclass, field


@dataclass
class Say:
    """One reply. A plain string stands for Say(text), and a dict or a list for its JSON."""

    text: str = ""
    # (name, arguments); arguments given as a string are sent as they are.
    tool_calls: list[tuple[str, dict | str]] = field(default_factory=list)
    # complete, tool_use, cut_off, refused, or a vendor's own word. Unset, it follows the reply.
    stop: str = ""
    # A compatible server sends it as Gemini does: only as the signature of the first call.
    thinking: str = ""
    # (input, output) tokens. Unset, four characters count as one; False reports none.
    # A dict is sent as the vendor's whole usage object.
    usage: tuple[int, int] | dict | bool = True

    delay: float = 0
    piece_delay: float = 0
    wait_for: threading.Event | None = None
    hang: bool = False
    # After this many pieces of text: go silent, cut the connection, or end as if finished.
    hang_after: int | None = None
    drop_after: int | None = None
    end_after: int | None = None

    status: int = 200
    error: str = "The scripted server failed."
    retry_after: float | None = None
    # True or False overrides what the client asked for.
    stream: bool | None = None
    # Sent as the whole JSON response, or as HTML if it is a string.
    body: dict | list | str | None = None

    @classmethod
    def of(cls, reply):
        if isinstance(reply, cls):
            return reply
        return cls(reply if isinstance(reply, str) else json.dumps(reply))

    @property
    def pieces(self):
        return re.findall(r"\s*\S+|\s+$", self.text)

    @property
    def reason(self):
        return self.stop or ("tool_use" if self.tool_calls else "complete")

    @property
    def calls(self):
        """(name, arguments as JSON text) for each tool call."""
        return [(n, a if isinstance(a, str) else json.dumps(a)) for n, a in self.tool_calls]


def call_tool(name, **arguments):
    return Say(tool_calls=[(name, arguments)])


@dataclass
class Asked:
    """One request, as the server saw it."""

    api: str
    headers: dict[str, str]
    body: dict
    system: str = ""
    # (role, text), where the role is user, assistant or tool.
    messages: list[tuple[str, str]] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    # As URLs, whichever way the vendor takes them.
    images: list[str] = field(default_factory=list)
    json_schema: dict | None = None
    max_tokens: int | None = None
    disconnected: threading.Event = field(default_factory=threading.Event)

    @property
    def model(self):
        return self.body["model"]

    @property
    def is_stream(self):
        return bool(self.body.get("stream"))

    @property
    def last(self):
        return self.messages[-1][1]

    @property
    def text(self):
        """Everything the model would read."""
        return "\n".join([self.system, *(text for _, text in self.messages)])

    @property
    def tool_results(self):
        return [text for role, text in self.messages if role == "tool"]

    def usage(self, say, *names):
        if isinstance(say.usage, dict):
            return say.usage
        return dict(zip(names, self.tokens(say), strict=True))

    def tokens(self, say):
        if isinstance(say.usage, tuple):
            return say.usage
        written = say.text + "".join(arguments for _, arguments in say.calls)
        return len(self.text) // 4 + 1, len(written) // 4 + 1

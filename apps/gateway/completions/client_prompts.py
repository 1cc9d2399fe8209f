"""Prompts that chat clients write themselves: their chores, and their wrapping of a question."""

import re

_TASK = "### Task:"
# How Open WebUI and LibreChat open the requests for titles and tags that users never see.
_CHORES = (
    _TASK,
    "Analyze this conversation and provide:",
    "Provide a concise, 5-word-or-less title",
)
# A chore quotes its users' words in these, and those may hold anything.
_QUOTING_TAGS = ("<chat_history>", "<text>")
_CONTEXT_START, _CONTEXT_END = "<context>", "</context>"
_FILE_LIST = re.compile(r"(<attached_files>.*?</attached_files>)\s*(\S.*)", re.DOTALL)
_QUERY = re.compile(r"<user_query>(.*?)</user_query>", re.DOTALL)


def is_chore(message: str) -> bool:
    return message.startswith(_CHORES) and not has_context(message)


def has_context(text: str) -> bool:
    """Open WebUI's template for a question with a file or a web search."""
    head, _, rest = text.partition(_CONTEXT_START)
    is_quoted = any(tag in head for tag in _QUOTING_TAGS)
    return head.startswith(_TASK) and _CONTEXT_END in rest and not is_quoted


def unwrap(message: str) -> tuple[str, str]:
    """What the client put before the user's own words, and those words."""
    template, rest = _split_template(message)
    files, words = _split_file_list(rest)
    return "\n\n".join(filter(None, [template, files])), words


def file_list(message: str) -> str:
    """The names and ids of a message's files, by which Open WebUI's tools read them."""
    return _split_file_list(_split_template(message)[1])[0]


def _split_file_list(message: str) -> tuple[str, str]:
    parts = _FILE_LIST.match(message)
    return (parts[1], parts[2]) if parts else ("", message)


def _split_template(message: str) -> tuple[str, str]:
    if not has_context(message):
        return "", message
    template, end, words = message.rpartition(_CONTEXT_END)
    words = words.strip()
    # Older templates quote the question, and some releases then repeat it.
    if quoted := _QUERY.match(words):
        words = words[quoted.end() :].strip() or quoted[1].strip()
    return (template + end, words) if words else ("", message)


def unwrap_instructions(instructions: str) -> tuple[str, str]:
    """The same template, which a setting of Open WebUI appends to the system prompt instead."""
    start = instructions.rfind(_TASK, 0, max(instructions.find(_CONTEXT_START), 0))
    if start < 0 or not has_context(instructions[start:]):
        return "", instructions
    return instructions[start:], instructions[:start].strip()

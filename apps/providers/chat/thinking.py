"""Open models write their reasoning in a leading <think> block, which some servers pass on."""

_OPEN, _CLOSE = "<think>", "</think>"


def starts_thinking(text: str) -> bool:
    return text.lstrip().startswith(_OPEN)


def visible(text: str, *, is_whole: bool = True) -> str:
    """The text after the block. Of a partial text, only what later pieces cannot take back."""
    if starts_thinking(text):
        return text.partition(_CLOSE)[2].lstrip()
    may_start_thinking = not is_whole and _OPEN.startswith(text.lstrip())
    return "" if may_start_thinking else text

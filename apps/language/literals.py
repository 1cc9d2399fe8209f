"""The parts of a question that must be taken literally: code, maths, units, flags and times."""

import re
import textwrap
from collections.abc import Iterator

_QUOTED_CODE = re.compile(r"```\w*\n?(.*?)(?:```|\Z)|`([^`\n]+)`", re.DOTALL)
# A string in a call or a comparison, whose spaces count too.
_STRING_IN_CODE = re.compile(r"""(?:\w[(\[]|[=<>] ?)(['"])[^\n]*?\1""")
# A line of a program opens a block, closes one, or assigns, calls or indexes.
_PROGRAM_LINE = re.compile(
    r"^(?:(?:def|class|for|while|if|elif|else|try|except|with)\b.*:|\S+:|.*[{};])$"
    r"|\w\(|\w\[|\S ?[-+*/:]?= ?\S"
)
_TIME_OF_DAY = re.compile(r"\b(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\b\.?", re.IGNORECASE)
_ALWAYS = re.compile(
    r"""^--?[A-Za-z] | ^\+[a-z]{1,3}$ | ^\.\.$                          # -D, --force, +x
    | \w_\w | ^_+\w | [\w)\]][(\[] (?!e?s\)) | \\\w | [$%][A-Za-z{(]    # a_b, f(x), \d, $HOME
    | \w(?:::|->|=>)\w | ^[.~]{0,2}/\w | \w/\w+\.\w | ://               # a::b, ./run, a/b.c
    | [\w)\]][*^=<>|]+-?[\w(\[] | [\d)]\+[\w(] | \w\+[\d(] | \)[-/] | [-/]\(  # 2*(3+x)
    | ^[\d.,]*(?:[mMpP](?:Wh?|V|Ah?|Hz|Pa|J|Ω)|[kKMGT]i?[bB](?:it|yte)?s?(?:ps|/s)?)$  # 5mW, MB
    | ^[\d.,]+[mM][gmLS]$ | ^M[gm]$ | (?i:yyyy|hh:mm)
    | ^[a-z]{2,}[A-Z](?!S$)  # getUser, but not iPhone or macOS""",
    re.VERBOSE,
)
_IN_MATHS = re.compile(r"^[-(\[]*(?:[A-Za-z]|[\d.,]+[A-Za-z]?)[)\]!]*$")
_OPERATOR = re.compile(r"^(?:[-+*/^=<>×÷%|]|\*\*|//|[=!<>]=+|&&|\|\||<<|>>)$")
_OPERAND_END = re.compile(r"(?:\d|\b[A-Za-z]|[)\]])$")
# "iPhone" and "Node.js" are prose, unless the question is about code.
_IN_CODE = re.compile(r"[a-z][A-Z]|\w\.[A-Za-z]")
_ABOUT_CODE = re.compile(
    r"\b(?:function|method|variable|identifier|parameter|keyword|constant|regex|syntax)s?\b",
    re.IGNORECASE,
)


def literals(question: str) -> list[str]:
    """As they were written. The lines of a program keep their indents."""
    found = [_lines(block or inline) for block, inline in _QUOTED_CODE.findall(question)]
    rest = _QUOTED_CODE.sub(" ", question).replace("\r\n", "\n").strip("\n")
    lines = rest.split("\n")
    is_code = [len(lines) > 1 and bool(_PROGRAM_LINE.search(line.strip())) for line in lines]
    if any(is_code):
        # What lies between or under the lines of a program belongs to it.
        first = is_code.index(True)
        last = max(at for at, line in enumerate(lines) if is_code[at] or line[:1] in (" ", "\t"))
        found.append(_lines("\n".join(lines[first : last + 1])))
        lines[first : last + 1] = []
    prose = " ".join(lines)
    found += [string[0] for string in _STRING_IN_CODE.finditer(prose)]
    return [*found, *_in_prose(prose, is_about_code=bool(found))]


def signature(question: str) -> str:
    """The same for the same literals, however an expression is spaced or a time spelt."""
    parts = (part if "\n" in part else part.replace(" ", "") for part in literals(question))
    times = _TIME_OF_DAY.findall(question)
    clock = (f" {int(hour)}:{minute or '00'}{half.lower()}" for hour, minute, half in times)
    return "".join([*parts, *clock])


def _lines(code: str) -> str:
    return "\n".join(filter(None, map(str.rstrip, textwrap.dedent(code).splitlines())))


def _in_prose(text: str, *, is_about_code: bool) -> Iterator[str]:
    bare = (token.strip("\"'“”‘’,;:?") for token in text.split())
    tokens = [
        token if token == ".." or token.endswith(")!") else token.rstrip(".!") for token in bare
    ]
    is_literal = [bool(_ALWAYS.search(token)) for token in tokens]
    for at in range(1, len(tokens) - 1):
        before, after = tokens[at - 1], tokens[at + 1]
        is_between = _OPERATOR.match(tokens[at]) and _OPERAND_END.search(before)
        if is_between and (is_literal[at + 1] or _IN_MATHS.match(after)):
            is_literal[at - 1 : at + 2] = [True] * 3
    is_about_code = is_about_code or bool(_ABOUT_CODE.search(text))
    for token, literal in zip(tokens, is_literal, strict=True):
        if literal or (is_about_code and _IN_CODE.search(token)):
            yield token

"""Parameters as words, such as `a b= * c **`, where `=` marks a default."""

import inspect
from inspect import Parameter

_VARIADIC = {Parameter.VAR_POSITIONAL: "*args", Parameter.VAR_KEYWORD: "**"}
_MARKS = {"/", "*", *_VARIADIC.values()}


def describe(function):
    parameters = [
        Parameter(each.name, each.kind, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
    ]
    words = str(inspect.Signature(parameters)).strip("()").replace("=0", "=").split(", ")
    return [_without_variadic_name(word) for word in words if word]


def _without_variadic_name(word):
    if word.startswith("**"):
        return "**"
    return "*args" if word.startswith("*") and word != "*" else word


def breaks(old, new):
    """The ways in which a call that `old` accepted could fail with `new`."""
    was, now = _has_default(old), _has_default(new)
    for mark in _VARIADIC.values():
        if mark in old and mark not in new:
            yield f"{mark} is gone"
    for name in was:
        if name not in now:
            yield f"{name} is gone"
        elif name in _positional(old) and _place(name, old) != _place(name, new):
            yield f"{name} has moved"
        elif name in _by_name(old) and name not in _by_name(new):
            yield f"{name} can no longer be named"
    for name, has_default in now.items():
        if not has_default and was.get(name, True):
            yield f"{name} is newly required"


def _has_default(words):
    return {word.rstrip("="): word.endswith("=") for word in words if word not in _MARKS}


def _positional(words):
    end = next((at for at, word in enumerate(words) if word.startswith("*")), len(words))
    return list(_has_default(words[:end]))


def _place(name, words):
    return _positional(words).index(name) if name in _positional(words) else None


def _by_name(words):
    return _has_default(words[words.index("/") :] if "/" in words else words)

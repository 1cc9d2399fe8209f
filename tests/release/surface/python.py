"""What given Python paths lead to. A path that leads nowhere is left out of the result."""

import ast
import inspect
import pkgutil
import textwrap
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from tests.release.surface import signatures


def modules(paths):
    found = {}
    for path in paths:
        with suppress(ImportError):
            # Importing a `__main__` would run it.
            if (find_spec if path.endswith(".__main__") else import_module)(path):
                found[path] = []
    return found


def names(paths, *, inherited):
    """A class has its public members as facts; those from libraries too, if `inherited`."""
    return {
        path: sorted(_members(value, inherited)) if inspect.isclass(value) else []
        for path, value in _resolved(paths)
    }


def callables(paths):
    """Those of these names, and of their classes' members, whose parameters are ours to keep."""
    for path, value in _resolved(paths):
        if not inspect.isclass(value):
            yield from [path] if _is_own_function(value) else []
            continue
        if not issubclass(value, Enum) and _has_own_constructor(value):
            yield path
        for member in _members(value, inherited=False):
            if _is_own_function(getattr(value, member, None)):
                yield f"{path}.{member}"


def parameters(paths):
    return {path: signatures.describe(value) for path, value in _resolved(paths) if callable(value)}


def _resolved(paths):
    for path in paths:
        try:
            value = pkgutil.resolve_name(path)
        except (ImportError, AttributeError):
            continue
        yield path, value


def _is_own(value):
    return (getattr(value, "__module__", None) or "").startswith("apps.")


def _is_own_function(value):
    return callable(value) and inspect.isroutine(inspect.unwrap(value)) and _is_own(value)


def _has_own_constructor(cls):
    constructors = [
        vars(base).get("__init__") or vars(base).get("__new__")
        for base in filter(_is_own, cls.__mro__)
    ]
    # A protocol is given a stand-in by `typing`.
    return any(each and getattr(each, "__module__", "") != "typing" for each in constructors)


def _members(cls, inherited):
    found = set(dir(cls)) if inherited else set()
    if issubclass(cls, Enum):
        found |= set(cls.__members__)
    for base in filter(_is_own, cls.__mro__):
        found |= {*vars(base), *inspect.get_annotations(base), *_set_on_self(base)}
    return {name for name in found if not name.startswith("_")}


@cache
def _set_on_self(cls):
    methods = [each for each in vars(cls).values() if inspect.isfunction(each) and _is_own(each)]
    found = set()
    for method in methods:
        # What `dataclass` generates has no source.
        with suppress(OSError):
            for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(method)))):
                is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
                if is_set and ast.unparse(node.value) == "self":
                    found.add(node.attr)
    return found

"""Finds a checkout's modules, and the names that one of its apps uses from another."""

import ast
from contextlib import suppress
from importlib import import_module
from inspect import ismodule


def module_files(root):
    files = sorted((root / "apps").glob("*/**/*.py"))
    return {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for file in files
    }


def shared_names(root):
    """As `module:name`, under the path that the user of the name wrote."""
    found = set()
    for user, file in module_files(root).items():
        for dotted in _references(ast.parse(file.read_text("utf-8"))):
            if dotted.startswith("apps.") and dotted.split(".")[1] != user.split(".")[1]:
                found.add(_split(dotted))
    return sorted(found - {None})


def _references(tree):
    bound = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            bound |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
        elif isinstance(node, ast.Import):
            for each in node.names:
                top = each.name.partition(".")[0]
                bound[each.asname or top] = each.name if each.asname else top
    yield from bound.values()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in bound and all(part.isidentifier() for part in rest.split(".")):
                yield f"{bound[first]}.{rest}"


def _split(dotted):
    """None for a module, and for the attribute of a variable that only shares a module's name."""
    path, *parts = dotted.split(".")
    for part in parts:
        module = import_module(path)
        if not hasattr(module, part):
            with suppress(ModuleNotFoundError):
                import_module(f"{path}.{part}")
        if not hasattr(module, part):
            return None
        if not ismodule(getattr(module, part)):
            return f"{path}:{part}"
        path = f"{path}.{part}"
    return None

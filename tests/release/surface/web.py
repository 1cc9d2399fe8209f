"""Routes, and what the OpenAPI schema says of them. A path's placeholders are left unnamed."""

import re
from collections import defaultdict

from django.urls import URLResolver, get_resolver
from drf_spectacular.generators import SchemaGenerator

METHODS = ("get", "post", "put", "patch", "delete")


def routes():
    found = defaultdict(set)
    for path, view in _views(get_resolver().url_patterns, "/"):
        # A function view, such as the admin's, declares no methods.
        handlers = getattr(view, "view_class", None)
        allowed = set(getattr(handlers, "http_method_names", ())) & set(METHODS)
        unnamed = re.sub(r"<(\w+):\w+>", r"<\1>", path)
        found[unnamed] |= {method.upper() for method in allowed if hasattr(handlers, method)}
    return {path: sorted(methods) for path, methods in found.items()}


def _views(patterns, prefix):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _views(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield f"{prefix}{each.pattern}", each.callback


def api():
    """The fields of each message, as `a.b:type` and `a.b=choice`, and those a request needs."""
    document = SchemaGenerator().get_schema(public=True)
    fields, required = {}, {}
    for name, schema, is_request in _messages(document):
        nodes = list(_nodes(schema, "", document["components"]["schemas"]))
        fields[name] = sorted({fact for path, node in nodes for fact in _facts(path, node)})
        if is_request:
            needed = {_join(path, key) for path, node in nodes for key in node.get("required", ())}
            required[name] = sorted(needed)
    return fields, required


def _messages(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            name = f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"
            yield f"{name} parameters", _parameters(operation), True
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                yield f"{name} request {media}", body["schema"], True
            for code, response in operation["responses"].items():
                for media, body in response.get("content", {"empty": {}}).items():
                    yield f"{name} response {code} {media}", body.get("schema", {}), False


def _parameters(operation):
    listed = [each for each in operation.get("parameters", ()) if each["in"] != "path"]
    named = {f"{each['in']}/{each['name']}": each for each in listed}
    return {
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


def _nodes(schema, path, components, seen=()):
    """References are followed, since a component's name is nothing that a client sends."""
    if reference := schema.get("$ref"):
        if reference not in seen:
            target = components[reference.rpartition("/")[2]]
            yield from _nodes(target, path, components, (*seen, reference))
        return
    yield path, schema
    parts = [(path, part) for key in ("allOf", "oneOf", "anyOf") for part in schema.get(key, ())]
    parts += [(_join(path, name), part) for name, part in schema.get("properties", {}).items()]
    parts += [(f"{path}[]", schema["items"])] if "items" in schema else []
    for part_path, part in parts:
        yield from _nodes(part, part_path, components, seen)


def _facts(path, node):
    if path:
        yield f"{path}:{node['type']}" if "type" in node else path
        yield from (f"{path}={choice}" for choice in node.get("enum", ()) if choice)


def _join(path, name):
    return f"{path}.{name}" if path else name

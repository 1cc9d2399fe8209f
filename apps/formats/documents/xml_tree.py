"""Safe XML, and names without their namespaces."""

from typing import Any

from lxml import etree

Element = Any


def parse_xml(content: bytes) -> Element:
    try:
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise


def nothing() -> Element:
    """Stands in for a part that a file does not have."""
    return etree.Element("nothing")


def name_of(element: Element) -> str:
    """Comments and processing instructions have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    pairs = () if element is None else element.items()
    return {name.rpartition("}")[2]: value for name, value in pairs}


def attribute(element: Element | None, name: str, default: str = "") -> str:
    return attributes(element).get(name, default)


def child(element: Element, path: str) -> Element | None:
    """The first element at a path such as "pPr/numPr"."""
    for name in path.split("/"):
        if (element := next(element.iterchildren(f"{{*}}{name}"), None)) is None:
            break
    return element


def descendant(element: Element, *names: str) -> Element | None:
    return next(element.iterdescendants(*(f"{{*}}{name}" for name in names)), None)

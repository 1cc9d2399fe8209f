"""The lines that bring in quotes, and how to find one again in a stored answer."""

import re
from collections.abc import Sequence

from django.utils.text import get_text_list

from apps.language.citations import Source

UNCITED = "This answer is uncited, so check it against what your documents say:"
ANY = re.compile(r"^(?:Quoted from|This answer is uncited, so check it) .*:$", re.MULTILINE)


def quoted(sources: Sequence[Source]) -> str:
    places = dict.fromkeys(source.library or "your documents" for source in sources)
    return f"Quoted from {get_text_list(list(places), 'and')}:"


def uncited(sources: Sequence[Source]) -> str:
    if any(source.library for source in sources):
        return "This answer is uncited, so check it against its sources:"
    return UNCITED

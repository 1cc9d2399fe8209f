import io

from django.core.management import call_command

from apps.vault import selectors
from apps.vault.models import Document


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def ingest(*arguments, user="carol"):
    """The lines of standard output."""
    output = io.StringIO()
    call_command("ingest", *map(str, arguments), user=user, stdout=output, stderr=io.StringIO())
    return output.getvalue().splitlines()


def documents(user="carol"):
    return {it.path_or_name: it for it in Document.objects.filter(user__username=user)}


def ids():
    return {path: document.pk for path, document in documents().items()}


def texts():
    return {path: selectors.get_text(document) for path, document in documents().items()}

from apps.vault import services
from apps.vault.indexing import job
from apps.vault.models import State

ONE_STEP = job.Pace(carries_on=lambda: False)
PARTS = 9
SLICES = 3


def paragraph(word, number):
    return (
        f"The {word} with the code {word[:3].upper()}-{number:04} is in stock. The warehouse keeps"
        " it on a dry shelf, counts it every month, and orders more of it from the mill in spring."
    )


def long_text(word):
    return "\n\n".join(f"# Part {n}\n\n{paragraph(word, n)}" for n in range(PARTS))


def long_document(user, word):
    content = long_text(word).encode()
    return services.add_document(user_id=user.pk, title="Stock", file_name="a.txt", content=content)


def take_steps(document, count):
    """The first reads the file, and each further one indexes a slice."""
    for _ in range(count):
        job.index_revisions([document.revisions.get(state=State.WAITING).pk], ONE_STEP)
    document.refresh_from_db()
    return document

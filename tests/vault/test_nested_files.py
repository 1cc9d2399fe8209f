from apps.vault.models import Chunk
from tests.formats import files
from tests.formats.documents.test_mail import letter
from tests.vault.test_api import URL, send


def test_a_passage_of_an_attachment_says_where_it_stands(api, worker):
    archive = files.zipped(
        {"flat/lease.pdf": files.pdf("One", "Rent is due."), "a.exe": b"\x7fELF"}
    )
    content = bytes(letter(attached={"papers.zip": archive}))
    url = f"{URL}/{send(api.post, URL, 'mail.eml', content).json()['id']}"
    worker.drain()
    body = api.get(url).json()
    assert (body["status"], body["file_type"]) == ("ready", "eml")
    assert "In “papers.zip”: “a.exe” was not read." in body["warnings"][0]
    chunk = Chunk.objects.get(text="Rent is due.")
    assert chunk.heading.endswith("Attachment: papers.zip › flat/lease.pdf, page 2")
    assert chunk.page is None

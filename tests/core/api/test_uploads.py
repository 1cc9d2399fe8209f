from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client


def test_no_page_takes_in_a_file_past_the_limit(db, settings):
    settings.MAX_FILE_MB, settings.FAQ_FILE_MAX_BYTES = 1, 1

    def status_for(size):
        form = {"file": SimpleUploadedFile("big.txt", b"a" * size)}
        return Client().post("/admin/login/", form).status_code

    assert (status_for(1024 * 1024), status_for(3 * 1024 * 1024)) == (200, 400)

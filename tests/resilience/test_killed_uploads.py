"""With S3, this is a case of `test_many_machines`."""

from tests.resilience.crashes import crash_in_mid_upload


def test_no_local_file_is_left(live, records, tmp_path):
    def stored_names():
        uploads = live.home / "uploads"
        return {str(file.relative_to(uploads)) for file in uploads.glob("documents/*/*")}

    crash_in_mid_upload(live, records, stored_names, tmp_path)

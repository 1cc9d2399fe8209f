import io
import json

import pytest
from django.core.management import call_command


@pytest.fixture
def seed(user, tmp_path):
    def run(rows=None, *flags):
        path, output = tmp_path / "faq.json", io.StringIO()
        path.write_text(json.dumps(rows))
        file = [] if rows is None else [str(path)]
        call_command("seed_global_cache", *file, *flags, stdout=output, stderr=output)
        return output.getvalue()

    return run

import io

from apps.runtime.webserver.request_bodies import measuring_chunked_bodies

MEGABYTE = 1024 * 1024


def read_as_django_does(environ, start_response):
    return [environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))]


def send_chunked(source):
    environ = {"wsgi.input": source, "HTTP_TRANSFER_ENCODING": "chunked"}
    return b"".join(measuring_chunked_bodies(read_as_django_does)(environ, None))


def test_a_body_with_no_stated_length_arrives_whole():
    body = b"question " * 300_000

    assert send_chunked(io.BytesIO(body)) == body


def test_reading_stops_soon_after_the_limit(settings):
    settings.MAX_FILE_MB = 12
    source = io.BytesIO(bytes(20 * MEGABYTE))

    assert len(send_chunked(source)) == source.tell() == 13 * MEGABYTE


def test_an_faq_file_may_be_larger_than_a_document(settings):
    settings.MAX_FILE_MB, settings.FAQ_FILE_MAX_BYTES = 1, 15 * MEGABYTE

    assert len(send_chunked(io.BytesIO(bytes(14 * MEGABYTE)))) == 14 * MEGABYTE

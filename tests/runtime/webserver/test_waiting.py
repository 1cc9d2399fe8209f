import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from apps.core import sql
from apps.core.errors import LimitReached, RequestTimeout
from apps.runtime.webserver.client_socket import ClientSocket
from apps.runtime.webserver.waiting_room import WaitingRoom


@pytest.fixture
def room():
    return WaitingRoom(1)


@pytest.fixture
def ends(settings, room):
    settings.CLIENT_SECONDS = 0.05
    accepted, remote = socket.socketpair()
    with closing(ClientSocket(accepted, room)) as ours, remote:
        ours.expect(party=lambda: "alice", on_giving_up=lambda _: None)
        yield ours, remote


def test_each_party_leaves_places_for_the_next():
    room = WaitingRoom(16)

    taken = [sum(room.enter(party) for _ in range(20)) for party in "abcdef"]
    room.leave("a")

    assert taken == [8, 4, 2, 1, 1, 0]
    assert (room.enter("a"), room.enter("f")) == (False, True)


def test_only_a_wait_gives_the_database_connection_back(db, ends):
    ours, remote = ends
    sql.rows("SELECT 1")
    remote.sendall(b"sent")

    assert ours.recv(10) == b"sent"
    assert connection.connection is not None
    with pytest.raises(RequestTimeout):
        ours.recv(10)
    assert connection.connection is None


def test_a_reader_that_stops_is_dropped(db, ends):
    sql.rows("SELECT 1")

    with pytest.raises(BrokenPipeError):
        ends[0].sendall(bytes(10_000_000))
    assert connection.connection is None


def test_a_reply_larger_than_the_buffers_arrives_whole(ends, settings):
    (ours, remote), reply = ends, bytes(range(256)) * 20_000
    settings.CLIENT_SECONDS = 30
    with ThreadPoolExecutor() as pool, remote.makefile("rb") as stream:
        received = pool.submit(stream.read, len(reply))
        ours.sendall(reply)

        assert received.result() == reply


def test_a_body_that_is_cut_short_does_not_pass_for_whole(ends):
    ours, remote = ends
    remote.shutdown(socket.SHUT_WR)

    with pytest.raises(ConnectionResetError):
        ours.recv(10)


def test_a_long_wait_needs_a_place(ends, room):
    ours, _ = ends
    ours.allow(30)
    room.enter("bob")

    with pytest.raises(LimitReached):
        ours.recv(10)


def test_a_head_goes_out_with_the_body_and_the_rest_at_once(ends):
    ours, remote = ends
    remote.setblocking(False)

    with ours.joining_head_and_body():
        ours.sendall(b"head ")
        with pytest.raises(BlockingIOError):
            remote.recv(100)
        ours.sendall(b"first")
        assert remote.recv(100) == b"head first"
        ours.sendall(b"second")
        assert remote.recv(100) == b"second"


def test_a_head_with_no_body_goes_out_at_the_end_or_before_a_wait(ends):
    ours, remote = ends
    remote.setblocking(False)

    with ours.joining_head_and_body():
        ours.sendall(b"204")
    assert remote.recv(100) == b"204"
    with ours.joining_head_and_body():
        ours.sendall(b"413")
        with pytest.raises(RequestTimeout):
            ours.recv(10)
        assert remote.recv(100) == b"413"


def test_a_thread_stays_only_with_a_client_that_speaks(ends):
    ours, remote = ends

    assert not ours.speaks_at_once()
    remote.sendall(b"GET")
    assert ours.speaks_at_once()

"""The proxy example, between sockets of this script. Usage: proxy.py PROXY"""

import contextlib
import random
import socket
from concurrent.futures import ThreadPoolExecutor

from servers import *


@contextlib.contextmanager
def proxied():
    """Gives the proxy, and a function that makes both ends of a connection through it."""

    def pair():
        client = proxy.connect()
        server = listener.accept()[0]
        server.settimeout(PATIENCE)
        return client, server

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        with running(*listener.getsockname()) as proxy:
            yield proxy, pair


def send_and_half_close(connection, data):
    connection.sendall(data)
    connection.shutdown(socket.SHUT_WR)


def expect_reset(connection):
    try:
        read_all(connection)
    except ConnectionResetError:
        return
    raise AssertionError("the stream ended as if it were complete")


def both_directions_flow_at_once():
    up, down = (random.Random(seed).randbytes(16 << 20) for seed in (1, 2))
    with proxied() as (_, pair), ThreadPoolExecutor(4) as pool:
        ends = pair()
        sent = pool.map(send_and_half_close, ends, (up, down))
        expect(list(pool.map(read_all, ends)), [down, up])
        list(sent)


def either_side_may_half_close_and_still_read():
    with proxied() as (proxy, pair):
        for first, second in pair(), reversed(pair()):
            send_and_half_close(first, b"question")
            expect(read_all(second), b"question")
            before = proxy.descriptors()
            send_and_half_close(second, b"answer")
            expect(read_all(first), b"answer")
            eventually(lambda: proxy.descriptors() <= before - 2)


def a_reset_or_a_stop_is_passed_on():
    with proxied() as (_, pair):
        for first, second in pair(), reversed(pair()):
            reset(first)
            expect_reset(second)
        ends = pair()
    for end in ends:
        expect_reset(end)


def a_refused_connection_resets_the_client():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with running(*not_listening.getsockname()) as proxy:
            for _ in range(2):
                try:
                    connection = proxy.connect()
                except ConnectionResetError:
                    continue
                expect_reset(connection)


run(
    [
        both_directions_flow_at_once,
        either_side_may_half_close_and_still_read,
        a_reset_or_a_stop_is_passed_on,
        a_refused_connection_resets_the_client,
    ]
)

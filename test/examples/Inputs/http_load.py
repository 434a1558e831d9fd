"""The HTTP example under many, rude and tireless clients. Usage: http_load.py SERVER"""

import re
import resource
import socket
import subprocess
import time

from http_messages import *
from servers import *


def holds_ten_thousand_connections():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    count = min(10_000, most - 64)
    print(count, "connections")
    with running(1, 600_000) as server:
        first = greet(server.connect())
        before = server.descriptors()
        connections = [greet(server.connect()) for _ in range(count)]
        expect(server.descriptors(), before + count)

        resetting, half_closing, stalling = (connections[kind::3] for kind in range(3))
        for connection in stalling:
            connection.sendall(GET[:9])
        for index, connection in enumerate(resetting):
            connection.sendall((GET * 2)[: index % (2 * len(GET))])
            reset(connection)
        for connection in half_closing:
            connection.sendall(GET)
            connection.shutdown(socket.SHUT_WR)
        for connection in half_closing:
            expect(read_all(connection), HELLO)
            reset(connection)
        eventually(lambda: server.descriptors() == before + len(stalling))
        for connection in stalling:
            connection.sendall(GET[9:])
            expect_next(connection, HELLO)
            reset(connection)
        eventually(lambda: server.descriptors() == before)
        greet(first)


def a_client_that_never_reads_is_held_back_and_dropped():
    with running(1, 700) as server:
        server.ask(GET)
        before = server.resident_bytes()
        with server.connect() as deaf:
            try:
                for _ in range(4096):
                    deaf.sendall(post(bytes(1 << 16)))
                    assert server.resident_bytes() < before + (2 << 20)
            except ConnectionError:
                return
        raise AssertionError("the server took 256 MiB without sending a reply")


def survives_running_out_of_descriptors():
    def processor_ticks():
        with open(f"/proc/{server.process.pid}/stat") as file:
            return sum(map(int, file.read().rsplit(")", 1)[1].split()[11:13]))

    with running(descriptor_limit=32) as server:
        connections = [server.connect(GET) for _ in range(100)]
        eventually(lambda: server.descriptors() == 32)
        before = processor_ticks()
        time.sleep(0.5)
        assert processor_ticks() - before < 10, "it spins"
        for connection in connections:
            expect_next(connection, HELLO)
            connection.close()


def memory_is_flat_after_a_million_requests():
    requests, answers = GET * 499 + post(bytes(3000)), HELLO * 499 + reply(bytes(3000))

    def make_requests(count):
        for _ in range(count // 500):
            with server.connect(requests) as connection:
                expect_next(connection, answers)
                reset(connection)
        return server.resident_bytes()

    with running() as server:
        warm = make_requests(100_000)
        growth = make_requests(1_000_000) - warm
        print("grew by", growth, "bytes")
        assert growth < 256 << 10


def wrk_sees_no_error_on_two_loops():
    with running(2) as server:
        command = ["wrk", "-t1", "-c64", "-d1s", "--timeout=60s", f"http://127.0.0.1:{server.port}/"]
        report = subprocess.check_output(command, text=True)
        assert re.search(r"\b[1-9]\d* requests in", report), report
        assert not re.search("Socket errors|Non-2xx", report), report


run(
    [
        holds_ten_thousand_connections,
        a_client_that_never_reads_is_held_back_and_dropped,
        survives_running_out_of_descriptors,
        memory_is_flat_after_a_million_requests,
        wrk_sees_no_error_on_two_loops,
    ]
)

"""The HTTP example's parsing, timeouts and shutdown. Usage: http_protocol.py SERVER"""

import random
import re
import select
import signal
import subprocess

from http_messages import *
from servers import *

CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"

ACCEPTED = [
    (GET, HELLO),
    (b"\r\nGET /?a=b HTTP/1.1\r\nhOsT:x \t\r\nX: caf\xc3\xa9\r\n\r\n", HELLO),
    (b"GET http://x HTTP/1.1\r\nHost: x\r\n\r\n", HELLO),
    (b"HEAD / HTTP/1.1\r\nHost: x\r\n\r\n", HELLO.removesuffix(GREETING)),
    (GET.replace(b"/ ", b"/none "), reply(b"", b"404 Not Found")),
    (GET.replace(b"GET", b"PUT"), reply(b"", b"405 Method Not Allowed", b"Allow: GET, HEAD\r\n")),
    (b"GET / HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(GET) + GET, HELLO),
    (post(b""), reply(b"")),
    (post(b"\0\r\n\r\n"), reply(b"\0\r\n\r\n")),
    (CHUNKED + b"2;a=b\r\nhi\r\nA\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n", reply(b"hi0123456789")),
    (
        b"GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n",
        reply(GREETING, fields=b"Connection: keep-alive\r\n"),
    ),
]

REFUSED = [
    (400, b"GET /\r\n\r\n"),
    (400, b"GET  / HTTP/1.1\r\nHost: x\r\n\r\n"),
    (400, b"GET / HTTP/1.1\nHost: x\n\n"),
    (400, b"GET / HTTP/1.1\r\n\r\n"),
    (400, b"GET / HTTP/1.1\r\nHost: x\r\nHost: y\r\n\r\n"),
    (400, b"GET / HTTP/1.1\r\nHost : x\r\n\r\n"),
    (400, b"GET / HTTP/1.1\r\nHost: x\r\n folded: 1\r\n\r\n"),
    (400, b"GET / HTTP/1.1\r\nHost: x\ry\r\n\r\n"),
    (400, POST + b"Content-Length: -1\r\n\r\n"),
    (400, POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"),
    (400, POST + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"),
    (400, CHUNKED + b"1\r\nab\r\n0\r\n\r\n"),
    (400, CHUNKED + b"0x1\r\na\r\n0\r\n\r\n"),
    (413, POST + b"Content-Length: 99999999999999999999999\r\n\r\n"),
    (413, post(bytes(2**20 + 1))),
    (413, CHUNKED + b"100000\r\n" + bytes(2**20) + b"\r\n1\r\na\r\n0\r\n\r\n"),
    (414, b"GET /" + b"a" * 9000 + b" HTTP/1.1\r\n\r\n"),
    (417, POST + b"Expect: more\r\n\r\n"),
    (431, b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 2000 + b"\r\n"),
    (501, POST + b"Transfer-Encoding: gzip\r\n\r\n"),
    (505, b"GET / HTTP/2.0\r\n\r\n"),
]


def expect_refusal(answer, status):
    assert re.fullmatch(rb"HTTP/1.1 %d [^\r]*\r\n([^\r]+\r\n)+\r\n" % status, answer), answer
    assert CLOSE in answer


def requests_may_be_pipelined_and_split_anywhere():
    with running() as server:
        for request, answer in ACCEPTED:
            expect(server.ask(request), answer)
        requests, answers = (b"".join(column) for column in zip(*ACCEPTED))
        expect(server.ask(requests * 50), answers * 50)
        with server.connect() as connection, server.connect() as other:
            for byte in requests:
                connection.sendall(bytes([byte]))
                greet(other)  # By its answer, the server has read the byte.
            expect_next(connection, answers)


def a_bad_request_ends_the_connection():
    with running() as server:
        for status, request in REFUSED:
            answer = server.ask(GET + request + GET)
            assert answer.startswith(HELLO)
            expect_refusal(answer.removeprefix(HELLO), status)
        expect_refusal(server.ask(post(b"cut short")[:-1]), 400)


def damaged_requests_do_no_harm():
    generator = random.Random(1)
    with running() as server:
        for _ in range(500):
            request = bytearray(generator.choice(ACCEPTED)[0])
            at = generator.randrange(len(request))
            request[at : at + generator.randrange(3)] = generator.randbytes(generator.randrange(3))
            assert server.ask(request).startswith(b"HTTP/1.1 ")


def the_client_may_ask_to_close_or_to_continue():
    with running() as server:
        for request in b"GET / HTTP/1.0\r\n\r\n", GET[:-2] + b"Connection: a, close\r\n\r\n":
            with server.connect(request + GET) as connection:
                expect(read_all(connection), reply(GREETING, fields=CLOSE))
        with server.connect(POST + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n") as waiting:
            expect_next(waiting, b"HTTP/1.1 100 Continue\r\n\r\n")
            waiting.sendall(b"hi")
            expect_next(waiting, reply(b"hi"))


def idle_and_slow_clients_time_out():
    with running(1, 700) as server:
        with server.connect() as idle:
            expect(read_all(idle), b"")
        with server.connect(GET + b"GET / HTTP/1.1\r\nX: ") as dripping:
            expect_next(dripping, HELLO)
            while not select.select([dripping], [], [], 0.02)[0]:
                dripping.sendall(b"x")
            expect_refusal(read_all(dripping), 408)


def shutdown_answers_the_requests_that_have_begun():
    def is_refused():
        try:
            server.connect().close()
        except ConnectionError:
            return True

    for loops, number in (1, signal.SIGTERM), (3, signal.SIGINT):
        with running(loops) as server:
            idle = [greet(server.connect()) for _ in range(8)]
            busy = [server.connect(GET + post(b"late")[:-2]) for _ in range(8)]
            for connection in busy:
                expect_next(connection, HELLO)
            server.process.send_signal(number)
            for connection in idle:
                expect(read_all(connection), b"")
            eventually(is_refused)
            for connection in busy:
                with connection:
                    connection.sendall(b"te")
                    expect(read_all(connection), reply(b"late", fields=CLOSE))
            server.process.wait(PATIENCE)


def curl_reuses_its_connection_and_posts():
    def curl(*arguments, body=None):
        command = ["curl", "-q", "-sSf", "--noproxy", "*", *arguments]
        return subprocess.run(command, input=body, stdout=subprocess.PIPE, check=True).stdout

    with running() as server:
        url = f"http://127.0.0.1:{server.port}/"
        expect(curl("-w", "%{num_connects}", url, url), GREETING + b"1" + GREETING + b"0")
        body = random.Random(2).randbytes(2**20)
        for header in "Expect: 100-continue", "Transfer-Encoding: chunked":
            expect(curl("-H", header, "--data-binary", "@-", url + "echo", body=body), body)


run(
    [
        requests_may_be_pipelined_and_split_anywhere,
        a_bad_request_ends_the_connection,
        damaged_requests_do_no_harm,
        the_client_may_ask_to_close_or_to_continue,
        idle_and_slow_clients_time_out,
        shutdown_answers_the_requests_that_have_begun,
        curl_reuses_its_connection_and_posts,
    ]
)

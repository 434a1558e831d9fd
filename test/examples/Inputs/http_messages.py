"""What the HTTP example is sent, and what it answers."""

from servers import expect, read_exactly

GET = b"GET / HTTP/1.1\r\nHost: x\r\n\r\n"
POST = b"POST /echo HTTP/1.1\r\nHost: x\r\n"
CLOSE = b"Connection: close\r\n"


def reply(body, status=b"200 OK", fields=b""):
    head = b"HTTP/1.1 %b\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n" % (status, len(body))
    return head + fields + b"\r\n" + body


def post(body):
    return POST + b"Content-Length: %d\r\n\r\n" % len(body) + body


GREETING = b"Hello, world!\n"
HELLO = reply(GREETING)


def expect_next(connection, expected):
    expect(read_exactly(connection, len(expected)), expected)


def greet(connection):
    connection.sendall(GET)
    expect_next(connection, HELLO)
    return connection

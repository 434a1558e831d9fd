"""Starts an example server on a free loopback port, and runs the checks that the command names."""

import contextlib
import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import time

# Far longer than anything takes. It only turns a hang into a failure.
PATIENCE = 60


def expect(actual, expected):
    assert actual == expected, f"{repr(actual)[:400]} is not {repr(expected)[:400]}"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))


def read_exactly(connection, size):
    data = bytearray()
    while len(data) < size and (part := connection.recv(size - len(data))):
        data += part
    return bytes(data)


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


class Server:
    def __init__(self, process):
        self.process = process
        self.port = int(process.stdout.readline().rsplit(b":", 1)[1])

    def connect(self, first_bytes=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(first_bytes)
        return connection

    def ask(self, request):
        """Sends, half-closes, and returns all that comes back."""
        with self.connect(request) as connection:
            connection.shutdown(socket.SHUT_WR)
            return read_all(connection)

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def resident_bytes(self):
        with open(f"/proc/{self.process.pid}/statm") as file:
            return int(file.read().split()[1]) * resource.getpagesize()


@contextlib.contextmanager
def running(*arguments, descriptor_limit=None):
    """At the end the server must stop cleanly on SIGTERM, with no exception left unhandled."""

    def set_limit():
        if descriptor_limit:
            resource.setrlimit(resource.RLIMIT_NOFILE, (descriptor_limit, descriptor_limit))

    command = [sys.argv[1], "0", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, preexec_fn=set_limit, **pipes) as process:
        try:
            yield Server(process)
            process.send_signal(signal.SIGTERM)
            process.wait(PATIENCE)
        finally:
            process.kill()
            errors = process.stderr.read().decode()
            sys.stderr.write(errors)
    expect(process.returncode, 0)
    assert "lull:" not in errors


def run(checks):
    for check in checks:
        print(check.__name__, flush=True)
        check()

"""The ways to take one figure: run a program, size an object, time a compiler, load a server."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from builder import Builder, Failure, Missing, Need, Word, execute


@dataclass(frozen=True)
class Bench:
    """What a measure may use."""

    builder: Builder
    build: Path
    llvm: Path
    scale: float

    def file(self, name: str) -> Path:
        return self.builder.ensure(self.build / "bench" / name)


@dataclass(frozen=True)
class Sample:
    figure: float
    checksum: str | None = None


class Measure(Protocol):
    @property
    def target(self) -> str:
        """The file under the build folder's bench/ that must be built first."""

    def take(self, bench: Bench) -> Sample:
        ...


@dataclass(frozen=True)
class Run:
    """Runs a program on one processor. A `.ll` file runs in the JIT."""

    target: str
    workload: str
    n: int
    size: int | None = None

    def scaled(self, scale: float) -> list[int]:
        if self.workload == "fib":
            return [self.n if scale >= 1 else 20]
        if self.size is None:
            # Some workloads share their operations among a thousand tasks.
            return [max(min(self.n, 1000), int(self.n * scale))]
        n = max(1, int(self.n * scale))
        return [n, min(self.size, n)]

    def take(self, bench: Bench) -> Sample:
        command: list[Word] = [bench.file(self.target), self.workload]
        if self.target.endswith(".ll"):
            command[:0] = [bench.builder.ensure(bench.build / "bin" / "lull-run"), "--lull=strict"]
        command += map(str, self.scaled(bench.scale))
        printed = execute(command, timeout=120, cpus={max(os.sched_getaffinity(0))})
        if not (found := re.fullmatch(r"\S+ ([0-9.]+) (\d+)\n", printed)):
            raise Failure(f"{self.target} {self.workload} printed {printed[:200]!r}")
        return Sample(float(found[1]), found[2])


@dataclass(frozen=True)
class CodeBytes:
    """Adds up an object's .text sections."""

    target: str

    def take(self, bench: Bench) -> Sample:
        listing = execute([bench.llvm / "llvm-size", "-A", bench.file(self.target)], timeout=60)
        return Sample(sum(map(int, re.findall(r"^\.text\S*\s+(\d+)", listing, re.MULTILINE))))


@dataclass(frozen=True)
class CompileSeconds:
    target: str

    def take(self, bench: Bench) -> Sample:
        return Sample(bench.builder.seconds_to_make(bench.file(self.target)))


@dataclass(frozen=True)
class Serve:
    """Starts an HTTP server on loopback and gives the nanoseconds a request takes under wrk."""

    target: str
    loops: int

    def take(self, bench: Bench) -> Sample:
        if not Need("wrk", "wrk").is_met():
            raise Missing("wrk")
        command: list[Word] = [bench.file(self.target), "0", str(self.loops)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                if not (port := re.search(r"(\d+)\D*$", server.stdout.readline())):
                    raise Failure(f"{self.target} did not say which port it listens on")
                url = f"http://127.0.0.1:{port[1]}/"
                report = execute(["wrk", "-t1", "-c64", "-d1s", url], timeout=30)
            finally:
                server.kill()
        rate = re.search(r"Requests/sec:\s+([0-9.]+)", report)
        if not rate or float(rate[1]) == 0 or re.search("Socket errors|Non-2xx", report):
            raise Failure(f"{self.target} under wrk:\n{report}")
        return Sample(1e9 / float(rate[1]))

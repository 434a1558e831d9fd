"""Builds the benchmark's programs on demand, and only when something that they use has changed."""

import hashlib
import os
import resource
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | Path


class Failure(Exception):
    """A program did not build, did not run, or printed nonsense."""


class Missing(Exception):
    """A program's toolchain is not on this machine. The message names it."""


@dataclass(frozen=True)
class Need:
    """Something outside the project: `probe` is a file, or a command to look for on the path."""

    name: str
    probe: Word

    def is_met(self) -> bool:
        return (
            self.probe.exists() if isinstance(self.probe, Path) else bool(shutil.which(self.probe))
        )


@dataclass(frozen=True)
class Target:
    """One output file. A command that names another target's output depends on that target."""

    output: Path
    commands: Sequence[Sequence[Word]]
    # Files that matter although no command names them.
    inputs: Sequence[Path] = ()
    needs: Sequence[Need] = ()
    # For a generated source, what to write in place of running commands.
    text: Callable[[], str] | None = None


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command: Sequence[Word], timeout: float, cpus: set[int] | None = None) -> str:
    """Runs a command, on the given processors if any, and returns what it printed."""
    line = shlex.join(map(str, command))
    pin = None if cpus is None else lambda: os.sched_setaffinity(0, cpus or ())
    try:
        done = subprocess.run(
            command, capture_output=True, errors="replace", timeout=timeout, preexec_fn=pin
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{line}\ndid not end within {timeout:.0f} s") from None
    if done.returncode != 0:
        raise Failure(f"{line}\nended with status {done.returncode}\n{done.stderr[:2000]}")
    return done.stdout


class Builder:
    def __init__(self, targets: Sequence[Target], progress: Callable[[str], None]) -> None:
        self.targets = {target.output: target for target in targets}
        self.progress = progress
        self.current: set[Path] = set()
        self.unclaimed_seconds: dict[Path, float] = {}

    def ensure(self, output: Path) -> Path:
        """Brings `output` up to date. A path that is no target must merely exist."""
        target = self.targets.get(output)
        if target is None and not output.exists():
            raise Failure(f"{output} does not exist")
        if target is None or output in self.current:
            return output
        for need in target.needs:
            if not need.is_met():
                raise Missing(need.name)
        stamp = output.with_name(output.name + ".stamp")
        signature = self.signature(target)
        if not (output.exists() and stamp.exists() and stamp.read_text() == signature):
            stamp.unlink(missing_ok=True)
            self.unclaimed_seconds[output] = self.make(target)
            stamp.write_text(signature)
        self.current.add(output)
        return output

    def seconds_to_make(self, output: Path) -> float:
        """Processor time of a build made during this run; each build is handed out once."""
        self.ensure(output)
        return self.unclaimed_seconds.pop(output, 0.0) or self.make(self.targets[output])

    def signature(self, target: Target) -> str:
        digest = hashlib.sha256(repr(target.commands).encode())
        named = [word for command in target.commands for word in command if isinstance(word, Path)]
        for path in [*named, *target.inputs]:
            if path != target.output and (path in self.targets or path.is_file()):
                digest.update(self.ensure(path).read_bytes())
        return digest.hexdigest()

    def make(self, target: Target) -> float:
        self.progress(f"building {target.output.name}")
        target.output.parent.mkdir(parents=True, exist_ok=True)
        before = children_seconds()
        if target.text:
            target.output.write_text(target.text())
        for command in target.commands:
            execute(command, timeout=600)
        return children_seconds() - before

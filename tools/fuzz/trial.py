"""Tries one seed: makes its program, builds it with and without Lull, and compares the two."""

import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from random import Random

import generators
from model import Program

HERE = Path(__file__).resolve().parent
INCLUDES = [f"-I{HERE}", f"-I{HERE.parent.parent / 'include'}", "-I/usr/include/csmith"]
FORMS: list[list[str]] = [[], [], ["-lull=form=general"], ["-lull=form=specialised"]]
SECONDS = 120
FEWEST_WAITS = 5


class Outcome(Enum):
    PASSED = "passed"
    FAILED = "failed"
    ENDLESS = "never end"
    IDLE = "hardly wait"
    UNSOUND = "go wrong without Lull"


@dataclass(frozen=True)
class Setup:
    build: Path
    llvm: Path
    # Holds the harnesses and the programs being tried.
    scratch: Path
    keep: Path
    extra_flags: Sequence[str]

    def compile_harnesses(self) -> None:
        compilers = {"plain": self.llvm / "clang", "lowered": self.build / "bin" / "lull-cc"}
        for form, compiler in compilers.items():
            command = [str(compiler), "-O2", "-g", "-fPIC", "-c", *INCLUDES]
            command += [str(HERE / f"{form}_harness.c"), "-o", f"{form}_harness.o"]
            subprocess.run(command, cwd=self.scratch, check=True)


class Trial:
    def __init__(self, setup: Setup, kind: str, seed: int) -> None:
        self.setup = setup
        self.kind = kind
        self.random = Random(f"{kind} {seed}")
        self.folder = setup.scratch / f"{kind}-{seed}"
        self.commands: list[str] = []
        self.complaint = ""

    def execute(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        self.commands.append(shlex.join(map(str, command)))
        try:
            return subprocess.run(
                command, cwd=self.folder, capture_output=True, errors="replace", timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 1, "", f"no end after {SECONDS} s")

    def fail(self, what: str, done: subprocess.CompletedProcess[str]) -> Outcome:
        self.complaint = f"{what} (status {done.returncode})\n{done.stdout}{done.stderr}"
        return Outcome.FAILED

    def code_flags(self) -> list[str]:
        """Flags that mean the same with and without Lull."""
        chances = {"-g": 0.3, "-fstack-protector-all": 0.1, "-march=native": 0.15}
        flags = [flag for flag, chance in chances.items() if self.random.random() < chance]
        flags.append(self.random.choice(["-O0", "-O0", "-O1", "-O2", "-O2", "-O3", "-Os", "-Oz"]))
        flags += self.random.choices(["", "-fPIC", "-fno-pic -no-pie"], [4, 1, 1])[0].split()
        return flags + self.random.choices(["", "-flto", "-flto=thin"], [10, 1, 1])[0].split()

    def lull_flags(self, program: Program) -> list[str]:
        flags = ["-flull-verify", "-fverify-intermediate-code", *self.setup.extra_flags]
        flags += ["-flull-strict"] * program.strict
        flags += ["-flull-calls=all"] * (program.unmarked or self.random.random() < 0.1)
        for option in self.random.choice(FORMS):
            flags += ["-Xclang", "-mllvm", "-Xclang", option]
        return flags

    def compile(
        self, program: Program, form: str, flags: Sequence[str]
    ) -> subprocess.CompletedProcess[str]:
        compiler = (
            self.setup.llvm / "clang" if form == "plain" else self.setup.build / "bin/lull-cc"
        )
        # Exceptions pass through the C files of a C++ program, and must run their cleanups.
        cxx = ["-fexceptions", "-lstdc++"] * any(name.endswith(".cpp") for name in program.files)
        inputs = [*program.files, f"../{form}_harness.o", *cxx]
        return self.execute(compiler, "-w", "-fuse-ld=lld", *INCLUDES, *flags, *inputs, "-o", form)

    def compare(self, program: Program) -> Outcome:
        for name, text in program.files.items():
            (self.folder / name).write_text(text)
        if (built := self.compile(program, "plain", ["-O0"])).returncode != 0:
            return self.fail("the generator wrote a program that does not compile", built)
        expected = self.execute("./plain")
        if expected.returncode == -signal.SIGVTALRM:
            return Outcome.ENDLESS
        if expected.returncode != 0:
            return Outcome.UNSOUND
        if int(expected.stdout.split()[-2]) < FEWEST_WAITS:
            return Outcome.IDLE

        flags = self.code_flags()
        built = self.compile(program, "lowered", flags + self.lull_flags(program))
        actual = self.execute("./lowered") if built.returncode == 0 else built
        if actual.returncode == 0 and actual.stdout == expected.stdout:
            return Outcome.PASSED
        # The fault is Lull's only if clang alone gets it right with the same flags.
        if self.compile(program, "plain", flags).returncode != 0:
            return Outcome.UNSOUND
        if self.execute("./plain").stdout != expected.stdout:
            return Outcome.UNSOUND
        del self.commands[-2:]
        if built.returncode != 0:
            return self.fail("it does not compile", built)
        self.fail("it differs from its plain build", actual)
        self.complaint += f"The plain build printed:\n{expected.stdout}"
        return Outcome.FAILED

    def lower_stress_module(self) -> Outcome:
        llvm, plugin = self.setup.llvm, self.setup.build / "lib" / "LullPlugin.so"
        (self.folder / "stress.ll").write_text(generators.stress_module(self.random, llvm))
        options = ["-lull=verify", *self.random.choice(FORMS), "-passes=lull", "stress.ll"]
        opt: list[str | Path] = [llvm / "opt", "-load", plugin, "-load-pass-plugin", plugin]
        if (done := self.execute(*opt, *options, "-o", "lowered.bc")).returncode != 0:
            return self.fail("the pass rejects it", done)
        llc: list[str | Path] = [llvm / "llc", self.random.choice(["-O0", "-O2"]), "-o", "stress.s"]
        if (done := self.execute(*llc, "lowered.bc")).returncode == 0:
            return Outcome.PASSED
        if self.execute(*llc, "stress.ll").returncode != 0:
            return Outcome.UNSOUND
        return self.fail("llc rejects the lowered module", done)

    def keep(self) -> Path:
        """Copies the program beside its harnesses, with a script that repeats the commands."""
        kept = self.setup.keep / self.folder.name
        shutil.copytree(self.folder, kept, dirs_exist_ok=True)
        for harness in self.setup.scratch.glob("*.o"):
            shutil.copy(harness, self.setup.keep)
        (kept / "failure.txt").write_text(self.complaint)
        script = kept / "repeat.sh"
        script.write_text("\n".join(['#!/bin/sh -ex\ncd "$(dirname "$0")"', *self.commands, ""]))
        script.chmod(0o755)
        return kept

    def run(self) -> Outcome:
        self.folder.mkdir()
        if self.kind == "stress":
            outcome = self.lower_stress_module()
        elif self.kind == "csmith":
            outcome = self.compare(generators.csmith_program(self.random, self.folder))
        else:
            outcome = self.compare(generators.own_program(self.random))
        if outcome == Outcome.FAILED:
            summary = "\n    ".join(line[:200] for line in self.complaint.splitlines()[:3])
            print(f"FAILED {self.keep()}: {summary}", flush=True)
        shutil.rmtree(self.folder)
        return outcome

"""Runs clang-format, clang-tidy, shellcheck and mypy on the given files, or on the whole checkout."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = {".h", ".hpp"}
STANDARDS = {".c": "-std=gnu17", ".cpp": "-std=c++20"}

# What the files of a folder need beyond Lull's headers, where CMake does not record it.
FLAGS = ["-Iinclude", "-Iruntime", "-isystem/usr/share/duktape", "-isystem/usr/include/csmith"]
FOLDER_FLAGS = {
    "runtime": ["-fno-exceptions", "-fno-rtti", "-Wall", "-Wextra"],
    "examples": ["-Wall"],
    "bench": ["-Wall"],
}


def checkout() -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(listing, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    paths = [ROOT / os.fsdecode(name) for name in names.split(b"\0") if name]
    return [path for path in paths if path.is_file()]


def folder(path: Path) -> str:
    return path.relative_to(ROOT).parts[0] if path.is_relative_to(ROOT) else ""


def is_shell(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline().rstrip()
    return first.startswith(b"#!") and first.endswith(b"sh")


def tidy_commands(files: list[Path], build: Path) -> list[list[str]]:
    """One command a source file. Headers are checked through the files that include them."""
    recorded = json.loads((build / "compile_commands.json").read_text())
    known = {Path(entry["file"]).resolve() for entry in recorded}
    llvm = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
    tidy = ["clang-tidy-22", "--quiet"]
    sources = [path for path in files if path.suffix in STANDARDS]
    # Files that include LLVM take longest, so they start first.
    commands = [[*tidy, "-p", str(build), str(path)] for path in sources if path in known]
    for path in sources:
        if path not in known:
            flags = [STANDARDS[path.suffix], *FLAGS, *FOLDER_FLAGS.get(folder(path), [])]
            commands.append([*tidy, str(path), "--", *flags, f"-isystem{llvm}"])
    return commands


def mypy_commands(files: list[Path], build: Path) -> list[list[str]]:
    """One command a folder, since each folder is a program with its own module names."""
    programs: dict[Path, list[str]] = {}
    for path in files:
        if path.suffix == ".py" and folder(path) != "test":
            programs.setdefault(path.parent, []).append(str(path))
    return [
        ["mypy", "--strict", f"--cache-dir={build / 'mypy' / program.name}", *paths]
        for program, paths in programs.items()
    ]


def commands_for(files: list[Path], build: Path) -> list[list[str]]:
    commands = tidy_commands(files, build) + mypy_commands(files, build)
    if formatted := [str(path) for path in files if path.suffix in HEADERS | set(STANDARDS)]:
        commands.append(["clang-format-22", "--dry-run", "--Werror", *formatted])
    if scripts := [str(path) for path in files if is_shell(path)]:
        commands.append(["shellcheck", *scripts])
    return commands


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        print(done.stdout.decode(errors="replace"), end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev lint", description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("files", nargs="*", type=Path)
    options = parser.parse_args()
    files: list[Path] = []
    for given in options.files or [ROOT]:
        if given.is_dir():
            files += [path for path in checkout() if path.is_relative_to(given.resolve())]
        elif given.is_file():
            files.append(given.resolve())
        else:
            parser.error(f"{given}: no such file")

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, commands_for(files, options.build)))
    print(f"lint: {len(files)} files, {len(results)} checks, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Measures Lull beside its peers, and writes results.json and chart.svg."""

import argparse
import json
import os
import platform
import re
import sys
import time
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import chart
from builder import Builder, Failure, Missing, execute
from measures import Bench
from results import Result
from rows import GROUPS, Row
from targets import all_targets

# An entry is not run again once its runs have taken this long.
SECONDS_PER_ENTRY = 2.5


def progress(message: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{message}", end="", file=sys.stderr, flush=True)
    elif message.startswith("building"):
        print(message, file=sys.stderr, flush=True)


def parse_options() -> argparse.Namespace:
    listing = "\n".join(
        f"  {name}: {' '.join(row.name for row in rows)}" for name, rows in GROUPS.items()
    )
    parser = argparse.ArgumentParser(
        prog="tools/dev bench",
        description=__doc__,
        epilog=f"groups and their rows:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="rows, groups or patterns such as 'duktape*' (all)")
    add("-r", "--repeats", type=int, default=5, help="runs of each entry; the lowest counts (5)")
    add("-q", "--quick", action="store_true", help="only Lull's C form and what it is held against")
    add("--only", metavar="A,B", help="only these entries, such as lull,sync,'tokio*'")
    add("--scale", type=float, default=1, help="multiplies the number of operations (1)")
    add("--check", action="store_true", help="fail if a row is over its limit")
    add("--out", type=Path, help="the folder for the JSON and the chart (BUILD/bench)")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    if options.repeats < 1 or not 0 < options.scale <= 1000:
        parser.error("--repeats must be at least 1, and --scale above 0 and at most 1000")
    for pattern in options.rows:
        if not chosen_rows([pattern]):
            parser.error(f"no row or group is called '{pattern}'; --help lists them")
    return options


def chosen_rows(patterns: Sequence[str]) -> list[Result]:
    return [
        Result(group, row)
        for group, rows in GROUPS.items()
        for row in rows
        if any(group == pattern or fnmatchcase(row.name, pattern) for pattern in patterns)
    ]


def chosen_entries(row: Row, options: argparse.Namespace) -> list[str]:
    patterns = options.only.split(",") if options.only else ["*"]
    labels = [label for label in row.entries if any(fnmatchcase(label, p) for p in patterns)]
    if options.quick:
        limits = [limit for limit in row.limits if limit.subject != "lull-c++"]
        held = {label for limit in limits for label in [limit.subject, *limit.against]}
        labels = [label for label in labels if label in held]
    return labels


def measure(result: Result, labels: list[str], bench: Bench, repeats: int, place: str) -> None:
    """Runs the entries in turn, round after round, so that drift touches them all alike."""
    spent = dict.fromkeys(labels, 0.0)
    rounds = 1 if result.row.exact else repeats
    # Round 0 builds, which keeps compilers away from the timed rounds.
    for turn in range(rounds + 1):
        for label in [label for label in spent if turn <= 1 or spent[label] < SECONDS_PER_ENTRY]:
            entry = result.row.entries[label]
            progress(f"{place} {result.row.name}: {label}, run {turn} of {rounds}")
            try:
                if turn == 0:
                    bench.file(entry.target)
                    continue
                began = time.monotonic()
                sample = entry.take(bench)
                result.samples.setdefault(label, []).append(sample)
                # A compile time may come from a build that was made earlier in this run.
                spent[label] += (
                    sample.figure if result.row.unit == "s" else time.monotonic() - began
                )
            except (Missing, Failure) as error:
                notes = result.missing if isinstance(error, Missing) else result.failures
                notes[label] = str(error).rstrip()
                del spent[label]
    result.check_checksums()


def describe_machine(llvm_version: str) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, LLVM {llvm_version}"


def summarise(results: Sequence[Result]) -> tuple[int, int]:
    """Prints what needs attention, and returns how many limits and rows failed."""
    held = [(r, v) for r in results for v in r.verdicts if v.limit.factor is not None]
    over = [(result, verdict) for result, verdict in held if verdict.is_over]
    print(f"\n{len(held) - len(over)} of {len(held)} limits met")
    for result, verdict in over:
        print(f"    {result.row.name:<24}{result.verdict_text(verdict)}")
    if missing := sorted({what for result in results for what in result.missing.values()}):
        print("missing, so not measured:", ", ".join(missing))
    if failed := [result.row.name for result in results if result.failures]:
        print("FAILED:", ", ".join(failed))
    return len(over), len(failed)


def main() -> int:
    options = parse_options()
    build = options.build.resolve()
    cache = (build / "CMakeCache.txt").read_text()
    llvm = Path(re.findall(r"^LULL_CLANG:\w+=(.*)", cache, re.MULTILINE)[0]).parent
    bench = Bench(Builder(all_targets(build, llvm), progress), build, llvm, options.scale)
    machine = describe_machine(execute([llvm / "llvm-config", "--version"], timeout=10).strip())
    print(f"{machine}; the lowest of up to {options.repeats} interleaved runs")

    results = chosen_rows(options.rows or ["*"])
    for index, result in enumerate(results, 1):
        place = f"[{index}/{len(results)}]"
        measure(result, chosen_entries(result.row, options), bench, options.repeats, place)
        progress("")
        print(f"\n{place} {result.text()}", flush=True)
    over, failed = summarise(results)

    out = options.out or build / "bench"
    out.mkdir(parents=True, exist_ok=True)
    rows = [result.json() for result in results]
    document = {"machine": machine, "scale": options.scale, "rows": rows}
    (out / "results.json").write_text(json.dumps(document, indent=1) + "\n")
    print(f"wrote {out / 'results.json'}")
    if table := [result for result in results if result.group == "table"]:
        (out / "chart.svg").write_text(chart.draw(table, machine))
        print(f"wrote {out / 'chart.svg'}")
    return 1 if failed or (over and options.check) else 0


if __name__ == "__main__":
    sys.exit(main())

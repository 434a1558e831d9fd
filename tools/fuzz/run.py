"""Compares random programs, lowered and interleaved, with their plain builds."""

import argparse
import os
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from trial import Outcome, Setup, Trial

# A seed's kind, unless one is asked for.
KIND_BY_SEED = ["own", "csmith", "own", "csmith", "own", "stress", "own", "csmith", "own", "own"]
COUNTED = Outcome.PASSED, Outcome.FAILED

Tally = Counter[tuple[str, Outcome]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev fuzz", description=__doc__)
    add = parser.add_argument
    add(
        "-n",
        "--count",
        type=int,
        default=200,
        help="programs to try; endless and idle ones do not count (200)",
    )
    add("-s", "--seed", type=int, default=0, help="the first seed (0)")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs at once")
    add("--kind", choices=sorted(set(KIND_BY_SEED)), help="use only this generator")
    add("--flag", action="append", default=[], help="for lowered builds: --flag=-fsanitize=address")
    add("--keep", type=Path, help="the folder for programs that fail (BUILD/fuzz)")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    return options


def total(tally: Tally, *outcomes: Outcome) -> int:
    return sum(count for (_, outcome), count in tally.items() if outcome in outcomes)


def try_seeds(setup: Setup, options: argparse.Namespace, tally: Tally) -> None:
    """Goes on until enough programs have counted, or most have not."""
    pool = ThreadPoolExecutor(options.jobs)
    try:
        while (wanted := options.count - total(tally, *COUNTED)) > 0:
            if tally.total() > 4 * options.count + 20:
                return
            seeds = [options.seed + tally.total() + i for i in range(wanted)]
            kinds = [options.kind or KIND_BY_SEED[seed % len(KIND_BY_SEED)] for seed in seeds]
            outcomes = pool.map(lambda kind, seed: Trial(setup, kind, seed).run(), kinds, seeds)
            for kind, outcome in zip(kinds, outcomes):
                tally[kind, outcome] += 1
                if tally.total() % 100 == 0:
                    done, failed = total(tally, *COUNTED), total(tally, Outcome.FAILED)
                    print(f"{done} of {options.count} programs, {failed} failed", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> int:
    options = parse_options()
    build = options.build.resolve()
    cache = (build / "CMakeCache.txt").read_text()
    llvm = Path(re.findall(r"^LULL_CLANG:\w+=(.*)", cache, re.MULTILINE)[0]).parent
    keep = (options.keep or build / "fuzz").resolve()
    tally: Tally = Counter()
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="lull-fuzz-") as scratch:
        setup = Setup(build, llvm, Path(scratch), keep, options.flag)
        setup.compile_harnesses()
        try:
            try_seeds(setup, options, tally)
        except KeyboardInterrupt:
            print("interrupted")

    for kind in sorted({kind for kind, _ in tally}):
        parts = [f"{tally[kind, each]} {each.value}" for each in Outcome if tally[kind, each]]
        print(f"{kind}: {', '.join(parts)}")
    passed = total(tally, Outcome.PASSED)
    seeds = f"seeds {options.seed} to {options.seed + tally.total() - 1}"
    print(f"{passed} of {options.count} programs passed; {seeds}; {time.monotonic() - began:.0f} s")
    return 0 if passed == options.count else 1


if __name__ == "__main__":
    sys.exit(main())

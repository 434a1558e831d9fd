"""The three sources of random programs. Each depends on its seed alone."""

import re
import subprocess
from pathlib import Path
from random import Random

from bodies import BodyWriter
from model import WAITS, File, Outline, Program, outline

CSMITH_OPTIONS = [
    "--no-argc",
    *("--max-funcs", "4", "--max-block-depth", "3", "--max-block-size", "3"),
    *("--max-expr-complexity", "6", "--max-array-dim", "2", "--max-array-len-per-dim", "4"),
]
CSMITH_ENTRY = """
const int fuzz_instances = 1;
uint64_t fuzz_main(uint64_t instance) { return csmith_main(); }
"""


def own_file(plan: Outline, file: File) -> str:
    lines = ['#include "prelude.h"', *["#include <setjmp.h>"] * plan.has_longjmp]
    lines += ['extern "C" {'] * file.is_cxx
    lines += [f"{f.head(plan.mark())};" for f in plan.functions if f.is_visible_in(file)]
    lines += ["}"] * file.is_cxx
    for function in plan.functions:
        if function.file == file:
            writer = BodyWriter(plan, file, function.name, function.signature.result)
            body = writer.function_body(function)
            lines += [*writer.helpers, f"{function.head(marked=False)} {body}"]
    if file.index == 0:
        writer = BodyWriter(plan, file, "main", "u64")
        body = writer.main_body()
        lines += [*writer.helpers, f"u64 fuzz_main(u64 instance) {body}"]
        lines.append(f"const int fuzz_instances = {plan.random.randint(2, 3)};")
    return "\n".join(lines) + "\n"


def own_program(random: Random) -> Program:
    """What Csmith lacks: see bodies.py."""
    plan = outline(random)
    files = {file.name: own_file(plan, file) for file in plan.files}
    return Program(files, plan.strict, plan.unmarked)


def csmith_program(random: Random, folder: Path) -> Program:
    """Adds waits after statements, and inside expressions before the arithmetic helpers."""
    command = ["csmith", "--seed", str(random.getrandbits(31)), *CSMITH_OPTIONS]
    command += ["--inline-function"] * (random.random() < 0.3)
    # Most small Csmith programs do next to nothing, and making one costs less than compiling it.
    source = subprocess.check_output(command, cwd=folder, text=True)
    if source.count("safe_") < 10:
        return csmith_program(random, folder)
    density = random.choice([0.05, 0.2, 0.5])

    def after_statement(line: re.Match[str]) -> str:
        return f"{line[0]} {random.choice(WAITS)};" if random.random() < density else line[0]

    def before_helper(name: re.Match[str]) -> str:
        return f"({random.choice(WAITS)}, {name[0]})" if random.random() < density / 2 else name[0]

    first, last = source.index("/* --- FUNCTIONS --- */"), source.index("int main (void)")
    functions = re.sub(
        r"^ +\S.*;$|^ *\{ /\* block id.*", after_statement, source[first:last], flags=re.M
    )
    functions = re.sub(r"\bsafe_\w+", before_helper, functions)
    main = source[last:].replace("int main (void)", "static int csmith_main(void)")
    text = '#include "waits.h"\n' + source[:first] + functions + main + CSMITH_ENTRY
    return Program({"csmith.c": text}, strict=True)


def stress_module(random: Random, llvm: Path) -> str:
    """Odd types and control flow. It is not meant to run."""
    options = [f"-seed={random.getrandbits(31)}", f"-size={random.choice([30, 100, 300])}"]
    module = subprocess.check_output([llvm / "llvm-stress", *options], text=True)
    awaits = ["@lull_yield()", "@lull_await(ptr %0)", "@marked(ptr %1)"]

    def before_instruction(line: re.Match[str]) -> str:
        if " phi " in line[0] or random.random() > 0.1:
            return line[0]
        return f"  %await{line.start()} = call i32 {random.choice(awaits)}\n{line[0]}"

    return re.sub(r"^  \S.*", before_instruction, module, flags=re.M) + (
        "declare i32 @lull_yield()\n"
        "declare i32 @lull_await(ptr)\n"
        'declare i32 @marked(ptr) "lull-async"\n'
    )

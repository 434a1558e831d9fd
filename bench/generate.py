"""Writes the C sources whose compilation is measured."""

PRELUDE = """\
#include <lull/lull.h>
LULL_ASYNC long fetch(long key);
long produce(long key);
void consume(long value);
"""

# The three kinds of await: expanded future, expanded suspension, and a call to another file.
AWAITS = ["lull_await(future)", "lull_yield()", "fetch(0)"]


def many_awaits(count: int) -> str:
    """One function with `count` awaits, and `count` values that are live across all of them."""
    lines = [PRELUDE, "void large(lull_future *future) {"]
    lines += [f"  long v{i} = produce({i});" for i in range(count)]
    lines += [f"  v{i} += {AWAITS[i % len(AWAITS)]};" for i in range(count)]
    lines += [f"  consume(v{i});" for i in range(count)]
    return "\n".join([*lines, "}\n"])


def many_functions(count: int) -> str:
    """`count` small functions, each with two values live across one await."""
    lines = [PRELUDE]
    for i in range(count):
        lines += [
            f"long small{i}(lull_future *future, long key) {{",
            f"  long value = produce(key + {i});",
            f"  long status = {AWAITS[i % len(AWAITS)]};",
            f"  return status < 0 ? status : value * {2 * i + 3} + key;",
            "}",
        ]
    return "\n".join([*lines, ""])

"""What the benchmark measures, and the limit that Lull must keep on each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from measures import CodeBytes, CompileSeconds, Measure, Run, Serve
from targets import CXX20_VARIANTS, GENERATED_SIZES, TOKIO_VARIANTS

K, M = 1000, 1000 * 1000


@dataclass(frozen=True)
class Limit:
    """`subject` may cost at most `factor` times the best of `against`, or `factor` itself if
    `against` is empty. With no factor, the ratio is only shown."""

    factor: float | None
    against: Sequence[str]
    subject: str = "lull"


@dataclass(frozen=True)
class Row:
    name: str
    about: str
    entries: Mapping[str, Measure]
    limits: Sequence[Limit]
    unit: str = "ns"
    # Whether the figure is the same on every run.
    exact: bool = False


def lull_forms(program: str, workload: str, n: int, size: int | None = None) -> dict[str, Measure]:
    return {
        "lull": Run(f"lull-{program}", workload, n, size),
        "lull-c++": Run(f"lull-{program}-c++", workload, n, size),
        "lull-ir": Run(f"lull-{program}-ir", workload, n, size),
        "lull-jit": Run(f"{program}.ll", workload, n, size),
    }


def table_rows() -> list[Row]:
    libraries = ["tokio", "tokio-tuned", "tokio-local-tuned", "go", "asio", "fiber"]
    variants = [*CXX20_VARIANTS, *TOKIO_VARIANTS]

    def row(name: str, about: str, n: int, *limits: Limit, without: str = "") -> Row:
        named = [peer for limit in limits for peer in limit.against]
        peers = [peer for peer in [*named, "cxx20", *libraries] if peer != without]
        entries = lull_forms("table", name, n) | {peer: Run(peer, name, n) for peer in peers}
        unit = "bytes" if name == "parked" else "ns"
        with_cxx = [*limits, Limit(1.1, ["lull"], "lull-c++")]
        return Row(name, about, entries, with_cxx, unit, exact=unit == "bytes")

    inlined = ["cxx20-inline", "tokio-inline"]
    inlined_programs = {"lull": "lull-inline"} | {peer: peer for peer in inlined}
    return [
        row(
            "fib",
            "recursive awaits, none suspends",
            34,
            Limit(1.25, ["sync"]),
            Limit(0.5, variants),
        ),
        row("chain", "8 deep, none suspends", 3 * M, Limit(1.15, ["sync"])),
        row(
            "chain-suspend",
            "a fresh chain of 8 suspends",
            M,
            Limit(0.5, ["cxx20", "cxx20-eager"]),
            Limit(0.7, ["tokio-tuned"]),
        ),
        Row(
            "chain-inline",
            "the same, inlining allowed",
            {label: Run(name, "chain-suspend", 3 * M) for label, name in inlined_programs.items()},
            [Limit(0.25, inlined)],
        ),
        row("deep-resume", "yield at depth 64", 2 * M, Limit(1.5, ["cxx20"])),
        row("yield", "among 1,000 tasks", 4 * M, Limit(1.5, ["cxx20"])),
        row("pingpong", "channel hand-off", 2 * M, Limit(1.4, ["cxx20"])),
        row("mutex", "contended by 100 tasks", 2 * M, Limit(1.5, ["cxx20"]), without="asio"),
        row("spawn", "spawn and join", 2 * M, Limit(1.0, ["cxx20"])),
        row("timers", "a million, processor time", M, Limit(2.0, ["cxx20"])),
        row("parked", "memory of a waiting task", M, Limit(0.5, ["tokio-tuned"]), Limit(128, [])),
        row("cross-thread", "round trip on one core", 10 * K, Limit(1.1, ["cxx20"])),
        row("echo", "64 socket pairs", 16 * K, Limit(1.05, ["sync"]), without="fiber"),
    ]


def beside_plain(
    name: str, about: str, program: str, n: int, factor: float | None, size: int | None = None
) -> Row:
    """The workload `name` of one source, lowered and not."""
    entries = {form: Run(f"{program}-{form}", name, n, size) for form in ("lull", "plain")}
    return Row(name + (f"-{size}" if size else ""), about, entries, [Limit(factor, ["plain"])])


def build_costs(
    name: str, objects: Mapping[str, str], code: list[Limit], time: list[Limit]
) -> list[Row]:
    sizes = {label: CodeBytes(file) for label, file in objects.items()}
    times = {label: CompileSeconds(file) for label, file in objects.items()}
    return [
        Row(f"{name}-code", ".text sections", sizes, code, "bytes", exact=True),
        Row(f"{name}-compile", "compiler's processor time", times, time, "s"),
    ]


def library_rows(name: str, about: str, program: str, n: int) -> list[Row]:
    objects = {form: f"{name}-{form}.o" for form in ("lull", "plain")}
    costs = build_costs(name, objects, [Limit(1.4, ["plain"])], [Limit(1.5, ["plain"])])
    return [beside_plain(name, f"{about}, with calls=all", program, n, 1.15), *costs]


def cost_rows() -> list[Row]:
    allocation = {"lull": Run("lull-more", "no-allocation", 20 * K)}
    rows = [
        Row(
            "no-allocation",
            "by an await that does not suspend",
            allocation,
            [Limit(0, [])],
            "bytes",
            True,
        ),
        beside_plain(
            "vector-loop", "a vectorisable loop between two awaits", "numeric", 50 * K, 1.05
        ),
    ]
    small, large = GENERATED_SIZES
    for name in "awaits", "functions":
        objects = {
            f"{form}-{size}": f"{name}-{size}-{form}.o"
            for size in GENERATED_SIZES
            for form in ("lull", "plain")
        }
        limits = [Limit(3, [f"plain-{size}"], f"lull-{size}") for size in GENERATED_SIZES]
        limits.append(Limit(12, [f"lull-{small}"], f"lull-{large}"))
        limits.append(Limit(None, [f"plain-{small}"], f"plain-{large}"))
        rows += build_costs(name, objects, limits, limits)
    return rows


def wide_rows() -> list[Row]:
    return [
        beside_plain("parser", "recursive descent with out-parameters", "pinned", 300, 1.15),
        beside_plain("records", "binary records read into local buffers", "pinned", 300, 1.15),
        beside_plain("tree", "a paged tree summarised through pointers", "pinned", 1000, 1.15),
        beside_plain("strings", "C++ strings and vectors by value", "objects", 100, 1.15),
        beside_plain(
            "handlers", "bytecode dispatched through function pointers", "files", 3 * K, 1.2
        ),
        beside_plain("virtual", "an expression tree of virtual calls", "objects", 3 * K, 1.2),
        beside_plain("other-file", "a codec in another file", "files", 300, 1.2),
        beside_plain("shared-library", "the codec in a shared library", "shared", 300, 1.2),
        beside_plain(
            "numeric", "five kernels between the awaits of one function", "numeric", 500, 1.1
        ),
    ]


def libraries_rows() -> list[Row]:
    return [
        *library_rows("duktape", "Duktape running six scripts", "scripts", 1),
        *library_rows("stb_image", "decoding PNG, JPEG, BMP and TGA", "images", 20),
        *library_rows("stb_image_write", "encoding the same", "images", 3),
        *library_rows("json", "nlohmann/json parsing, patching and printing", "json", 10),
    ]


def short(count: int) -> str:
    return f"{count // M}m" if count >= M else f"{count // K}k" if count >= K else str(count)


def more_row(workload: str, about: str, n: int, size: int, peers: Sequence[str]) -> Row:
    entries = lull_forms("more", workload, n, size)
    entries |= {peer: Run(f"{peer.split('-')[0]}-more", workload, n, size) for peer in peers}
    limits = [Limit(None, [peer]) for peer in peers]
    return Row(f"{workload}-{short(size)}", about.format(f"{size:,}"), entries, limits)


def more_rows() -> list[Row]:
    tokio, both = ["tokio-tuned"], ["cxx20", "tokio-tuned"]
    families = [
        ("mix", "yield among {} tasks of 64 functions", both, {64: 2 * M, 10 * K: 2 * M}),
        ("fresh", "a fresh chain of {} suspends", both, {1: 2 * M, 8: 400 * K, 64: 40 * K}),
        ("large", "{} tasks with 32 live values and 16 awaits", ["cxx20"], {1: 2 * M, K: 2 * M}),
        ("any", "wait for any of {} events", tokio, {2: 500 * K, 16: 100 * K}),
        (
            "timeout",
            "{} tasks under a timeout that is not reached",
            tokio,
            {1: 200 * K, 10 * K: 200 * K},
        ),
        ("cancel", "spawn, park, cancel and join {} at a time", tokio, {1: 50 * K, 10 * K: 50 * K}),
        ("blocking", "{} tasks call on the blocking pool", tokio, {1: 5 * K, 64: 12800}),
        ("thread-channel", "a channel of {} between two loops", tokio, {1: 5 * K, K: 500 * K}),
    ]
    rows = [
        more_row(workload, about, n, size, peers)
        for workload, about, peers, sizes in families
        for size, n in sizes.items()
    ]
    for depth, n in (1, 20 * K), (16, 4 * K):
        about = f"a throw through {depth} resumed frames, beside a plain throw"
        rows.append(beside_plain("exception", about, "objects", n, None, depth))
    for tasks in 1, K:
        entries = {
            "lull": Run("lull-kept", "yield", 200 * K, tasks),
            "stackless": Run("lull-more", "crowd", 200 * K, tasks),
        } | ({"fiber": Run("fiber", "yield", 200 * K)} if tasks == K else {})
        limits = [Limit(None, [label]) for label in entries if label != "lull"]
        rows.append(Row(f"kept-stack-{short(tasks)}", "yield beneath qsort", entries, limits))
    for loops in 1, 2:
        servers = {"lull": Serve("lull-http", loops), "tokio": Serve("tokio-http", loops)}
        about = f"a request under wrk, 64 connections, {loops} loop{'s' * (loops > 1)}"
        rows.append(Row(f"http-{loops}", about, servers, [Limit(None, ["tokio"])]))
    return rows


def scale_rows() -> list[Row]:
    rows = []
    for workload, about, least in ("crowd", "yield", 4), ("burst", "spawn and join", 1):
        for tasks in K, 10 * K, 100 * K, M, 10 * M:
            n = max(4 * M, least * tasks)
            entries = {name: Run(f"{name}-more", workload, n, tasks) for name in ("lull", "cxx20")}
            name = f"{workload}-{short(tasks)}"
            rows.append(Row(name, f"{about}, {tasks:,} tasks", entries, [Limit(None, ["cxx20"])]))
    return rows


GROUPS = {
    "table": table_rows(),
    "wide": wide_rows(),
    "libraries": libraries_rows(),
    "cost": cost_rows(),
    "more": more_rows(),
    "scale": scale_rows(),
}

"""The outline of a generated program: its files, and each function's place and signature."""

from dataclasses import dataclass, field
from random import Random

SCALARS = ["u64", "u64", "u64", "u32", "u8", "bool", "float", "double"]
AGGREGATES = ["u128", "extended", "lanes", "wide_lanes", "small", "pair", "big", "huge", "aligned"]
WAITS = ["lull_yield()", "lull_await(fuzz_future())", "fuzz_wait()"]


@dataclass(frozen=True)
class Program:
    """Sources by file name. A strict one must run without keeping a native stack."""

    files: dict[str, str]
    strict: bool
    # Whether it relies on calls=all in place of marks.
    unmarked: bool = False


@dataclass(frozen=True)
class File:
    index: int
    is_cxx: bool

    @property
    def name(self) -> str:
        return f"part{self.index}.{'cpp' if self.is_cxx else 'c'}"


@dataclass(frozen=True)
class Signature:
    result: str
    parameters: tuple[str, ...]

    @property
    def needs_cxx(self) -> bool:
        return "object" in (self.result, *self.parameters)

    @property
    def allows_musttail(self) -> bool:
        return len(self.parameters) < 5 and {self.result, *self.parameters} <= {*SCALARS, "void"}

    def declare(self, name: str) -> str:
        parameters = [f"{kind} p{i}" for i, kind in enumerate(self.parameters)]
        return f"{self.result} {name}({', '.join(['context *c', *parameters])})"


@dataclass(frozen=True)
class Function:
    name: str
    file: File
    signature: Signature
    is_static: bool
    attributes: str

    def is_visible_in(self, file: File) -> bool:
        if self.is_static:
            return file == self.file
        return file.is_cxx or not self.signature.needs_cxx

    def head(self, marked: bool) -> str:
        words = ["LULL_ASYNC" * marked, "static" * self.is_static, self.attributes]
        return " ".join([*filter(None, words), self.signature.declare(self.name)])


@dataclass
class Outline:
    random: Random
    strict: bool
    unmarked: bool
    files: list[File]
    functions: list[Function] = field(default_factory=list)

    @property
    def has_cxx(self) -> bool:
        return self.files[0].is_cxx

    @property
    def has_longjmp(self) -> bool:
        """setjmp keeps a stack, and longjmp may not pass a destructor."""
        return not self.strict and not self.has_cxx

    def mark(self) -> bool:
        """Whether to mark a function that needs it to stay stackless."""
        return not self.unmarked and (self.strict or self.random.random() < 0.6)

    def value_type(self, file: File) -> str:
        kinds = (
            SCALARS if self.random.random() < 0.55 else AGGREGATES + ["object"] * 2 * file.is_cxx
        )
        return self.random.choice(kinds)

    def signature(self, file: File) -> Signature:
        random = self.random
        # Shared signatures let tail calls and function tables choose among several callees.
        earlier = [f.signature for f in self.functions if file.is_cxx or not f.signature.needs_cxx]
        if earlier and random.random() < 0.35:
            return random.choice(earlier)
        count = random.choice([0, 1, 1, 2, 2, 3, 4, 9])
        kinds = [
            "pointer" if random.random() < 0.2 else self.value_type(file) for _ in range(count)
        ]
        return Signature("void" if random.random() < 0.15 else self.value_type(file), tuple(kinds))


def outline(random: Random) -> Outline:
    has_cxx = random.random() < 0.5
    count = random.choice([1, 1, 1, 2, 2, 3])
    files = [File(i, has_cxx and (i == 0 or random.random() < 0.6)) for i in range(count)]
    plan = Outline(random, random.random() < 0.7, random.random() < 0.2, files)
    for index in range(random.randint(3, 6)):
        file = random.choice(files)
        is_static = file.index == 0 and random.random() < 0.5
        choices = ["", "", "noinline", "noinline", "noinline, optnone", "cold, noinline"]
        attribute = random.choice(choices + ["weak"] * (not is_static))
        attributes = f"__attribute__(({attribute}))" if attribute else ""
        plan.functions.append(
            Function(f"f{index}", file, plan.signature(file), is_static, attributes)
        )
    return plan

"""How each of the benchmark's programs is built. Lull's are built as a user would build them: with
the drivers, at -O2, and with -flull-strict unless kept stacks are what is measured."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import generate
from builder import Need, Target, Word

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
PEERS = BENCH / "peers"
CRATES = Path("/usr/share/cargo/registry")
DUKTAPE = Path("/usr/share/duktape")

ASIO = Need("Asio", Path("/usr/include/asio.hpp"))
ENGINE = Need("Duktape", DUKTAPE / "duktape.c")
FIBER = Need("Boost.Fiber", Path("/usr/include/boost/fiber/all.hpp"))
JSON = Need("nlohmann/json", Path("/usr/include/nlohmann/json.hpp"))
STB = Need("stb", Path("/usr/include/stb/stb_image.h"))

SOURCES = {".c", ".cpp"}
CXX20_VARIANTS: dict[str, list[str]] = {
    "cxx20": [],
    "cxx20-new": ["-DPLAIN_NEW"],
    "cxx20-inline": ["-DINLINABLE"],
    "cxx20-eager": ["-DEAGER"],
}
TOKIO_VARIANTS = {
    "tokio": "",
    "tokio-local": "local",
    "tokio-tuned": "self-wake,free-list",
    "tokio-inline": "self-wake,free-list,inline-polls",
    "tokio-local-tuned": "local,self-wake,free-list",
    "tokio-all-drivers": "all-drivers",
}
WIDE_PROGRAMS = ["pinned.c", "objects.cpp", "numeric.c"]
GENERATED_SIZES = [2000, 20000]


class Recipes:
    def __init__(self, build: Path, llvm: Path) -> None:
        self.build = build
        self.llvm = llvm
        self.out = build / "bench"
        self.plugin = build / "lib" / "LullPlugin.so"
        self.targets: list[Target] = []

    def add(
        self,
        name: str,
        command: Sequence[Word],
        inputs: Sequence[Path] = (),
        needs: Sequence[Need] = (),
    ) -> Path:
        output = self.out / name
        self.targets.append(Target(output, [[*command, "-o", output]], inputs, needs))
        return output

    def compile(
        self, name: str, words: Sequence[Word], lowered: bool, needs: Sequence[Need] = ()
    ) -> Path:
        """Compiles, and links unless `words` has -c or -S."""
        sources = [word for word in words if isinstance(word, Path) and word.suffix in SOURCES]
        is_cxx = "c++" in words or any(source.suffix == ".cpp" for source in sources)
        inputs: list[Path] = []
        for tree in BENCH, ROOT / "examples":
            if any(source.is_relative_to(tree) for source in sources):
                inputs += sorted(tree.rglob("*.h*"))
        if lowered or "-S" in words:
            inputs += sorted(path for path in (ROOT / "include").rglob("*") if path.is_file())
        command: list[Word]
        if lowered:
            command = [self.build / "bin" / ("lull-c++" if is_cxx else "lull-cc")]
            command += [] if "-DKEEP_STACKS" in words else ["-flull-strict"]
            inputs += [self.plugin]
            inputs += [] if "-c" in words else sorted((self.build / "lib").glob("liblull_*.a"))
        else:
            command = [self.llvm / ("clang++" if is_cxx else "clang"), f"-I{ROOT / 'include'}"]
            command += [] if "-S" in words else ["-DPLAIN"]
        command += ["-std=c++20"] if is_cxx else []
        command += ["-O2"]
        return self.add(name, command + list(words), inputs, needs)

    def program(
        self, name: str, words: Sequence[Word], lowered: bool, needs: Sequence[Need] = ()
    ) -> Path:
        """Links with the harness."""
        harness = self.out / ("harness-lull.o" if lowered else "harness-plain.o")
        return self.compile(name, [*words, harness, "-lm", "-pthread"], lowered, needs)

    def peers(self) -> None:
        flags = ["-DNDEBUG", "-pthread"]
        bare = [*flags, "-fno-exceptions"]
        self.compile("sync", [PEERS / "sync.c"], False)
        for name, options in CXX20_VARIANTS.items():
            self.compile(name, [PEERS / "cxx20.cpp", *bare, *options], False)
        self.program("cxx20-more", [PEERS / "cxx20_more.cpp", *bare], False)
        self.compile("asio", [PEERS / "asio.cpp", *flags], False, [ASIO])
        boost = ["-Wl,-Bstatic", "-lboost_fiber", "-lboost_context", "-Wl,-Bdynamic"]
        self.compile("fiber", [PEERS / "fiber.cpp", *flags, *boost], False, [FIBER])
        go = self.out / "go"
        command: list[Word] = ["env", "CGO_ENABLED=0", "go", "build", "-o", go]
        self.targets.append(Target(go, [[*command, PEERS / "go/main.go"]], (), [Need("Go", "go")]))
        for name, features in TOKIO_VARIANTS.items():
            self.tokio(name, "table", features)
        self.tokio("tokio-more", "more", TOKIO_VARIANTS["tokio-tuned"])
        self.tokio("tokio-http", "http", TOKIO_VARIANTS["tokio-tuned"])

    def tokio(self, name: str, binary: str, features: str) -> None:
        """Builds from a copy, which keeps Cargo.lock out of the sources."""
        work = self.out / "cargo"
        cargo = ["cargo", "build", "-q", "--release", f"--manifest-path={work / 'Cargo.toml'}"]
        cargo += [f"--target-dir={work / 'target'}", f"--bin={binary}", f"--features={features}"]
        if any(CRATES.glob("tokio-1*")):
            cargo += ["--offline", '--config=source.crates-io.replace-with="debian"']
            cargo += [f'--config=source.debian.directory="{CRATES}"']
        commands: list[Sequence[Word]] = [
            ["cp", "-prT", PEERS / "tokio", work],
            cargo,
            ["cp", str(work / "target" / "release" / binary), self.out / name],
        ]
        inputs = sorted(path for path in (PEERS / "tokio").rglob("*") if path.is_file())
        self.targets.append(Target(self.out / name, commands, inputs, [Need("Cargo", "cargo")]))

    def lull(self) -> None:
        unlowered = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
        harness = self.compile("harness.ll", [BENCH / "harness.c", *unlowered], False)
        for name in "table", "more":
            source = BENCH / "lull" / f"{name}.c"
            self.program(f"lull-{name}", [source], True)
            self.program(f"lull-{name}-c++", [source.with_suffix(".cpp")], True)
            # A frontend's way: one module of unoptimised IR, for opt or for the JIT.
            part = self.compile(f"{name}-part.ll", [source, *unlowered], False)
            module = self.add(f"{name}.ll", [self.llvm / "llvm-link", "-S", part, harness])
            opt: list[Word] = [self.llvm / "opt", "-load-pass-plugin", self.plugin, module]
            lowered = self.add(f"{name}.bc", [*opt, "-passes=default<O2>"])
            llc: list[Word] = [self.llvm / "llc", "-O2", "-filetype=obj", "-relocation-model=pic"]
            self.compile(f"lull-{name}-ir", [self.add(f"{name}.o", [*llc, lowered])], True)
        self.program("lull-inline", [BENCH / "lull/table.c", "-DINLINABLE"], True)
        self.program("lull-kept", [BENCH / "lull/kept.c", "-DKEEP_STACKS"], True)
        self.compile("lull-http", [ROOT / "examples/http_server.cpp", "-pthread"], True)

    def wide(self, form: str, lowered: bool) -> None:
        wide = BENCH / "wide"
        for source in WIDE_PROGRAMS:
            self.program(f"{Path(source).stem}-{form}", [wide / source], lowered)
        self.program(f"files-{form}", [wide / "files.c", wide / "codec.c"], lowered)
        shared = self.compile(
            f"libcodec-{form}.so", [wide / "codec.c", "-shared", "-fPIC"], lowered
        )
        self.program(f"shared-{form}", [wide / "files.c", shared], lowered)

    def libraries(self, form: str, lowered: bool) -> None:
        """Each library is an object of its own, so that its size and compile time stand alone."""
        folder = BENCH / "libraries"
        calls = ["-flull-calls=all"] if lowered else []

        def library(name: str, need: Need, *words: Word) -> Path:
            return self.compile(f"{name}-{form}.o", ["-c", *calls, *words], lowered, [need])

        def user(source: str, need: Need, *words: Word) -> None:
            name = f"{Path(source).stem}-{form}"
            self.program(name, [folder / source, *calls, *words], lowered, [need])

        def stb(name: str) -> Path:
            header = f"/usr/include/stb/{name}.h"
            return library(name, STB, f"-D{name.upper()}_IMPLEMENTATION", "-x", "c", header)

        config = ROOT / "examples/duktape/use_exceptions.h"
        as_cxx: list[Word] = ["-include", config, "-x", "c++", DUKTAPE / "duktape.c"]
        engine = library("duktape", ENGINE, f"-isystem{DUKTAPE}", *as_cxx)
        user("scripts.cpp", ENGINE, f"-isystem{DUKTAPE}", engine)
        user("images.c", STB, stb("stb_image"), stb("stb_image_write"))
        user("json.cpp", JSON, library("json", JSON, folder / "json_library.cpp"))

    def generated(self) -> None:
        kinds = [
            ("awaits", generate.many_awaits, "-g0"),
            ("functions", generate.many_functions, "-g"),
        ]
        for name, write, debug in kinds:
            for size in GENERATED_SIZES:
                source = self.out / f"{name}-{size}.c"
                inputs = [BENCH / "generate.py"]
                self.targets.append(Target(source, [], inputs, text=partial(write, size)))
                self.compile(f"{name}-{size}-plain.o", ["-c", debug, source], False)
                self.compile(f"{name}-{size}-lull.o", ["-c", debug, source], True)


def all_targets(build: Path, llvm: Path) -> list[Target]:
    recipes = Recipes(build, llvm)
    recipes.peers()
    recipes.lull()
    recipes.generated()
    for form, lowered in ("plain", False), ("lull", True):
        recipes.compile(f"harness-{form}.o", ["-c", BENCH / "harness.c"], lowered)
        recipes.wide(form, lowered)
        recipes.libraries(form, lowered)
    return recipes.targets

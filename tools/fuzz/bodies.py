"""Writes random function bodies that always end and have no undefined behaviour.

Every value is made from, and folded into, unsigned 64-bit arithmetic. Loops are short, and each
call spends fuel. Operands may have side effects: both builds use one clang, so one order.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from model import WAITS, File, Function, Outline


@dataclass(frozen=True)
class Scope:
    """What a statement may use."""

    # Variables and their types.
    values: tuple[tuple[str, str], ...] = ()
    # Expressions that name a writable u64.
    cells: tuple[str, ...] = ("c->cell", "*c->escaped")
    # Read-only numbers, such as loop counters.
    numbers: tuple[str, ...] = ("c->trace",)
    depth: int = 0
    in_loop: bool = False
    in_handler: bool = False

    def with_value(self, name: str, kind: str) -> "Scope":
        if kind in ("u64", "pointer"):
            return self.with_cells(name if kind == "u64" else f"*{name}")
        scope = replace(self, values=(*self.values, (name, kind)))
        return scope.with_cells(f"{name}.words[{len(name) % 5}]") if kind == "big" else scope

    def with_cells(self, *cells: str) -> "Scope":
        return replace(self, cells=(*self.cells, *cells))


class BodyWriter:
    """Writes one function. Definitions that must precede it collect in `helpers`."""

    def __init__(self, plan: Outline, file: File, name: str, result: str) -> None:
        self.plan = plan
        self.random = plan.random
        self.file = file
        self.name = name
        self.result = result
        self.callees = [function for function in plan.functions if function.is_visible_in(file)]
        self.helpers: list[str] = []
        self.names = 0
        self.statements_left = self.random.randint(3, 12)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def helper_name(self) -> str:
        return self.fresh(f"{self.name}_helper")

    def mark(self) -> str:
        return "LULL_ASYNC " * self.plan.mark()

    # ---- Expressions, all of type u64 ----

    def wait(self) -> str:
        return self.random.choice(WAITS)

    def leaf(self, scope: Scope) -> str:
        folded = [f"fold_{kind}({name})" for name, kind in scope.values]
        constant = f"(u64){self.random.getrandbits(self.random.choice([3, 16, 63]))}"
        return self.random.choice([*folded, *folded, *scope.cells, *scope.numbers, constant])

    def number(self, scope: Scope, depth: int = 2) -> str:
        roll = self.random.random()
        if depth == 0 or roll < 0.35:
            return self.leaf(scope)
        if roll < 0.5:
            return f"({self.number(scope, depth - 1)} + (u64){self.wait()})"
        if roll < 0.58 and self.callees:
            return self.call(scope)
        left, right = self.number(scope, depth - 1), self.number(scope, depth - 1)
        if roll < 0.65:
            return f"({self.condition(scope)} ? {left} : {right})"
        return f"({left} {self.random.choice('++-^^*')} {right})"

    def condition(self, scope: Scope, one_in: int = 2) -> str:
        return f"(({self.leaf(scope)} + (c->trace >> 17)) % {one_in} == 0)"

    def address(self, scope: Scope) -> str:
        first, second = (f"&{self.random.choice(scope.cells)}" for _ in range(2))
        derived = [f"({self.condition(scope)} ? {first} : {second})", f"(u64 *)(uintptr_t){first}"]
        return self.random.choice([first, first, *derived])

    def value(self, scope: Scope, kind: str) -> str:
        if kind == "pointer":
            return self.address(scope)
        ready = [name for name, other in scope.values if other == kind]
        if ready and self.chance(0.6):
            return self.random.choice(ready)
        return f"make_{kind}({self.number(scope, self.random.randint(0, 1))})"

    def arguments(self, scope: Scope, callee: Function) -> str:
        return ", ".join(["c", *(self.value(scope, kind) for kind in callee.signature.parameters)])

    def call(self, scope: Scope, callee: Function | None = None) -> str:
        callee = callee or self.random.choice(self.callees)
        target = callee.name
        if self.chance(0.3):
            alike = [other for other in self.callees if other.signature == callee.signature]
            table = self.helper_name()
            entry = callee.signature.declare(f"(*volatile {table}[])")
            self.helpers.append(f"static {entry} = {{{', '.join(f.name for f in alike)}}};")
            target = f"{table}[c->trace % {len(alike)}]"
        text = f"{target}({self.arguments(scope, callee)})"
        result = callee.signature.result
        return f"({text}, c->trace)" if result == "void" else f"fold_{result}({text})"

    # ---- Statements ----

    def leave(self, scope: Scope) -> str:
        return "return;" if self.result == "void" else f"return {self.value(scope, self.result)};"

    def block(self, outer: Scope, opening: str = "", closing: str = "") -> str:
        scope = replace(outer, depth=outer.depth + 1)
        lines = [opening]
        for _ in range(self.random.randint(0, 2) + 2 * (outer.depth == 0)):
            name, kind = self.fresh("v"), self.plan.value_type(self.file)
            lines.append(f"{kind} {name} = {self.value(scope, kind)};")
            scope = scope.with_value(name, kind)
            if kind == "aligned":
                closing += f"note(c, misalignment(&{name}, 64));"
        for _ in range(self.random.randint(1, 3) + 2 * (outer.depth == 0)):
            lines.append(self.statement(scope))
        lines += [f"note(c, {self.leaf(scope)} + {self.leaf(scope)});", closing]
        return "{\n" + "\n".join(filter(None, lines)) + "\n}"

    def statement(self, scope: Scope) -> str:
        kinds: list[Callable[[Scope], str]] = [self.assignment, self.assignment, self.jump]
        kinds += [lambda _: f"{self.wait()};"] * 2
        kinds += [lambda scope: f"note(c, {self.call(scope)});"] * 3 * bool(self.callees)
        self.statements_left -= 1
        if self.statements_left > 0 and scope.depth < 4:
            kinds += [self.branch, self.loop, self.loop, self.switch, self.array, self.array]
            kinds += [self.escape, self.variadic, self.irreducible_loop]
            kinds += [self.attempt, self.attempt, self.guard, self.virtual] * self.file.is_cxx
            kinds += [self.set_jump] * 2 * self.plan.has_longjmp
        return self.random.choice(kinds)(scope)

    def assignment(self, scope: Scope) -> str:
        if scope.values and self.chance(0.5):
            name, kind = self.random.choice(scope.values)
            if kind.endswith("lanes"):
                return f"{name} += {self.value(scope, kind)} * 3;"
            return f"{name} = make_{kind}({self.number(scope)});"
        return f"{self.random.choice(scope.cells)} += {self.number(scope)};"

    def jump(self, scope: Scope) -> str:
        jumps = [self.leave(scope)] + ["break;", "continue;"] * scope.in_loop
        if self.file.is_cxx:
            value = self.number(scope, 1)
            jumps += [f"throw error{{c, {value}}};", f"throw derived_error{{{{c, {value}}}}};"]
            jumps += [f"throw (u64){value};"] + ["throw;"] * 3 * scope.in_handler
        if self.plan.has_longjmp:
            jumps += ["{ if (c->landing) longjmp(*(jmp_buf *)c->landing, 1); }"] * 2
        return f"if {self.condition(scope, 3)} {self.random.choice(jumps)}"

    def branch(self, scope: Scope) -> str:
        otherwise = f" else {self.block(scope)}" if self.chance(0.5) else ""
        return f"if {self.condition(scope)} {self.block(scope)}{otherwise}"

    def loop(self, scope: Scope) -> str:
        i = self.fresh("i")
        body = self.block(replace(scope, numbers=(*scope.numbers, i), in_loop=True))
        return f"for (u64 {i} = 0, end = 1 + {self.leaf(scope)} % 3; {i} < end; ++{i}) {body}"

    def switch(self, scope: Scope) -> str:
        cases = [f"case {i}: {self.block(scope)} {'break;' * self.chance(0.6)}" for i in range(2)]
        return f"switch ({self.number(scope, 1)} % 3) {{\n" + "\n".join(cases) + "\n}"

    def array(self, scope: Scope) -> str:
        """A fixed array, a VLA or an alloca, with a pointer into its middle."""
        a, n, p = self.fresh("a"), self.fresh("n"), self.fresh("q")
        most = self.random.choice([3, 9, 150])
        storage = self.random.choice(
            [
                f"u64 {a}[{most}];",
                f"u64 {a}[{n}];",
                f"u64 {a}[{n}] __attribute__((aligned(128))); note(c, misalignment({a}, 128));",
                f"u64 *{a} = (u64 *)__builtin_alloca(8 * {n});",
            ]
        )
        each = f"for (u64 k = 0; k < {n}; ++k)"
        opening = f"const u64 {n} = 1 + {self.leaf(scope)} % {most}; {storage}\n"
        opening += f"{each} {a}[k] = c->trace + k;\nu64 *{p} = {a} + {n} / 2;"
        inner = scope.with_cells(f"*{p}", f"{a}[0]", f"{a}[{n} - 1]")
        return self.block(inner, opening, f"{each} note(c, {a}[k]);")

    def escape(self, scope: Scope) -> str:
        """Lets callees reach a local through memory."""
        e = self.fresh("e")
        opening = f"u64 {e} = {self.leaf(scope)};\n"
        opening += f"__attribute__((cleanup(end_escape))) escape {e}_scope = begin_escape(c, &{e});"
        return self.block(scope.with_cells(e), opening, f"note(c, {e});")

    def variadic(self, scope: Scope) -> str:
        kinds = self.random.choices(
            ["u64", "double", "extended", "big"], k=self.random.randint(1, 8)
        )
        # A wait while the va_list is live keeps the stack.
        between = f" {self.wait()};" if not self.plan.strict and self.chance(0.6) else ""
        reads = "".join(f"sum = sum * 3 + fold_{k}(va_arg(list, {k}));{between}\n" for k in kinds)
        name = self.helper_name()
        self.helpers.append(
            f"static u64 {name}(u64 sum, ...) {{\nva_list list; va_start(list, sum);\n"
            f"{reads}va_end(list);\nreturn sum + {self.wait()};\n}}"
        )
        values = ", ".join(self.value(scope, kind) for kind in kinds)
        return f"note(c, {name}({self.leaf(scope)}, {values}));"

    def irreducible_loop(self, scope: Scope) -> str:
        top, middle, left = self.fresh("top"), self.fresh("middle"), self.fresh("left")
        return (
            f"{{ int {left} = 2; if {self.condition(scope)} goto {middle};\n"
            f"{top}: {self.block(scope)}\n{middle}: {self.block(scope)}\n"
            f"if (--{left}) goto {top}; }}"
        )

    def computed_goto(self, scope: Scope) -> str:
        """clang takes every label for a target of every such jump, so a function has only one."""
        step = "goto *labels[--steps ? c->trace % 2 : 2];"
        return (
            "{ static void *const labels[] = {&&first, &&second, &&done}; int steps = 4;\n"
            f"{step}\nfirst: {self.block(scope)} {step}\nsecond: {self.block(scope)} {step}\ndone:; }}"
        )

    def attempt(self, scope: Scope) -> str:
        inner = replace(scope, in_handler=True)
        call = f"note(c, {self.call(scope)});" if self.callees else ""
        text = f"try {self.block(scope, closing=call)}"
        caught = self.fresh("x")
        handlers = [
            (f"derived_error &{caught}", f"{caught}.value"),
            (f"error &{caught}", f"{caught}.value"),
            (f"u64 {caught}", caught),
            ("...", "c->cell"),
        ]
        for index in sorted(self.random.sample(range(4), self.random.randint(1, 2))):
            declaration, cell = handlers[index]
            body = self.block(inner.with_cells(cell), closing=f"note(c, {cell} + {index});")
            text += f" catch ({declaration}) {body}"
        return text

    def guard(self, scope: Scope) -> str:
        waits = str(self.chance(0.7)).lower()
        return self.block(scope, f"guard<{waits}> {self.fresh('g')}(c, {self.leaf(scope)});")

    def virtual(self, scope: Scope) -> str:
        """Calls a local object through its second base, by name or by member pointer."""
        name = self.helper_name()
        inside = self.number(Scope().with_cells("x", "member"), 3)
        self.helpers.append(
            f"struct {name} : first_base, callable {{\nu64 member = 5;\n"
            f"{self.mark()}u64 call(context *c, u64 x) override {{ member += {inside}; return x; }}\n}};"
        )
        method = self.random.choice(["base->call", "(base->*method)"])
        return (
            f"{{ {name} target; callable *volatile base = &target;\n"
            "auto volatile method = &callable::call;\n"
            f"note(c, {method}(c, {self.number(scope, 1)})); note(c, target.member); }}"
        )

    def set_jump(self, scope: Scope) -> str:
        """In a function of its own, whose locals do not change after setjmp."""
        name = self.helper_name()
        inside = self.call(Scope(numbers=("x",))) if self.callees else self.wait()
        self.helpers.append(
            f"{self.mark()}static u64 {name}(context *c, const u64 x) {{\n"
            "jmp_buf here; void *const outer = c->landing; u64 *const escaped = c->escaped;\n"
            f"if (setjmp(here)) note(c, x + {self.wait()});\n"
            f"else {{ c->landing = &here; note(c, {inside}); }}\n"
            "c->landing = outer; c->escaped = escaped; return x;\n}"
        )
        return f"note(c, {name}(c, {self.leaf(scope)}));"

    # ---- Whole functions ----

    def function_body(self, function: Function) -> str:
        scope = Scope()
        for index, kind in enumerate(function.signature.parameters):
            scope = scope.with_value(f"p{index}", kind)
        out_of_fuel = (
            "return;" if self.result == "void" else f"return make_{self.result}(c->trace);"
        )
        lines = [f"if (--c->fuel < 0) {out_of_fuel}"]
        if self.chance(0.12):
            lines.append(self.computed_goto(replace(scope, depth=2)))
        lines.append(self.block(scope))
        alike = [callee for callee in self.callees if callee.signature == function.signature]
        if self.chance(0.4):
            callee = self.random.choice(alike)
            # A tail call's frame is gone, so its arguments may not point into it.
            tail = function.signature.allows_musttail and self.chance(0.7)
            arguments = self.arguments(scope, callee)
            lines.append(f"{'__attribute__((musttail)) ' * tail}return {callee.name}({arguments});")
        else:
            lines.append(self.leave(scope))
        return "{\n" + "\n".join(lines) + "\n}"

    def main_body(self) -> str:
        lines = ["context state = {instance + 1, 2, 0, &state.cell, 0}, *c = &state;"]
        for callee in self.callees * 2:
            step = f"c->fuel = 20; note(c, {self.call(Scope(), callee)});"
            lines.append(
                f"try {{ {step} }} catch (...) {{ note(c, 9); }}" if self.file.is_cxx else step
            )
        return "{\n" + "\n".join([*lines, "return c->trace + c->cell;"]) + "\n}"

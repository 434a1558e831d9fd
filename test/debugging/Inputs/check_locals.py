"""Run by gdb. At each call of `probe`, reads the caller's variables.

With $record set, it writes them to the file $reference. Otherwise each must be as in that file or
optimized out, and at least the share $least of them must print.
"""

import json

import gdb

# The last is for a spilled double, which LLVM 19 describes as 16 bytes wide with or without Lull.
NO_VALUE = ("optimized out", "synthetic", "integers of more than 8 bytes")


def leaves(name: str, value: gdb.Value) -> dict[str, str | None]:
    kind = value.type.strip_typedefs()
    if kind.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_PTR) and not value.is_optimized_out:
        return leaves(name, value.referenced_value())
    if kind.code == gdb.TYPE_CODE_ARRAY:
        assert kind.range()[1] < 100, f"{name} has the wrong length"
        parts = {f"{name}[{i}]": value[i] for i in range(kind.range()[1] + 1)}
    elif kind.code == gdb.TYPE_CODE_STRUCT:
        parts = {f"{name}.{field.name}": value[field] for field in kind.fields()}
    else:
        return {name: None if value.is_optimized_out else str(value)}
    return {key: leaf for part in parts.items() for key, leaf in leaves(*part).items()}


def variables(frame: gdb.Frame) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    block = frame.block()
    while not block.is_static:
        for symbol in block:
            is_set = symbol.is_argument or symbol.line < frame.find_sal().line
            if (symbol.is_argument or symbol.is_variable) and is_set and symbol.name[0] != "_":
                try:
                    found |= leaves(symbol.name, symbol.value(frame))
                except gdb.error as error:
                    if not any(reason in str(error) for reason in NO_VALUE):
                        found[symbol.name] = str(error)
        if block.function:
            break
        block = block.superblock
    return found


seen = []
gdb.Breakpoint("probe", internal=True).silent = True
gdb.execute("run")
while gdb.selected_inferior().pid:
    caller = gdb.newest_frame().older()
    caller.select()
    seen.append([caller.find_sal().line, variables(caller)])
    gdb.execute("continue")

path = gdb.convenience_variable("reference").string("utf-8")
if gdb.convenience_variable("record"):
    with open(path, "w", encoding="utf-8") as file:
        json.dump(seen, file)
else:
    with open(path, encoding="utf-8") as file:
        reference = json.load(file)
    assert [line for line, _ in seen] == [line for line, _ in reference]
    total = printed = 0
    for (line, got), (_, wanted) in zip(seen, reference):
        total += len(wanted)
        for name, value in got.items():
            if value is not None and name in wanted:
                printed += 1
                assert value == wanted[name], f"line {line}: {name} is {value}, not {wanted[name]}"
            # An array of unknown length shows as a pointer; any other stray name is an error.
            assert value is None or name in wanted or f"{name}[0]" in wanted, (line, name, value)
        print(line, "lacks", *(name for name in wanted if got.get(name) is None))
    assert printed >= total * float(gdb.convenience_variable("least")) > 0, (printed, total)
    print(f"{printed} of {total} values print, and none is wrong")

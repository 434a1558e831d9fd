"""Teaches gdb about Lull's tasks, in live processes and core files: `source lull-gdb.py`.

It only reads memory, through the runtime's debug information, and follows the same rules as
runtime/inspect.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

import gdb  # type: ignore[import]

NATIVE = "... calls on the native stack"
MOST_SHOWN = 8
# Frames that only carry control between the loop and the program's code.
PLUMBING = re.compile(r"lull::rt::|lull\.|lull_call_catching|lull_\w+_v\d|.*\.entry\b")


class Call(NamedTuple):
    text: str
    # An address in the function's code, or 0.
    code: int = 0


@contextmanager
def in_cplusplus() -> Iterator[None]:
    """The runtime's names can be looked up only in its own language."""
    language = gdb.parameter("language")
    gdb.execute("set language c++", to_string=True)
    try:
        yield
    finally:
        gdb.execute(f"set language {language}", to_string=True)


def cast(address: gdb.Value | int, name: str) -> gdb.Value:
    return gdb.Value(int(address)).cast(gdb.lookup_type(name).pointer())


def runtime(address: gdb.Value | int, name: str) -> gdb.Value:
    return cast(address, f"lull::rt::{name}")


def owner(member: int, name: str, field: str) -> gdb.Value:
    return cast(member - gdb.lookup_type(name)[field].bitpos // 8, name)


def constant(name: str) -> int:
    return int(gdb.parse_and_eval(f"lull::rt::{name}"))


def text_at(address: gdb.Value | int) -> str:
    return str(cast(address, "char").string("utf-8", "replace"))


def linked(node: gdb.Value, field: str) -> Iterator[gdb.Value]:
    while node:
        yield node
        node = node[field]


def thread() -> gdb.Value:
    try:
        return gdb.parse_and_eval("lull_thread_v1")
    except gdb.error as error:
        raise gdb.GdbError(f"lull: cannot read the runtime's state: {error}") from error


def wait_of(waiter: gdb.Value) -> str:
    return str(waiter["wait"]).rpartition("::")[2]


def all_tasks() -> Iterator[gdb.Value]:
    outside = thread()["outside"].address
    if outside["frame"]:
        yield outside
    for chunk in linked(thread()["chunks"], "next"):
        # The last free list is the tasks'.
        if chunk["size_class"] == thread()["free"].type.range()[1]:
            first = cast(chunk + 1, "lull_task")
            tasks = (first + index for index in range(int(chunk["capacity"])))
            yield from (task for task in tasks if wait_of(task) not in ("unused", "finished"))


def name_of(task: gdb.Value) -> str | None:
    first = task["joiners"]["first"]
    if first and int(first["flags"]) & constant("Waiter::task_name"):
        return text_at(runtime(first, "Branch") + 1)
    return None


def label(task: gdb.Value) -> str:
    text = "code outside any task" if task == thread()["outside"].address else f"task {int(task):#x}"
    name = name_of(task)
    return text if name is None else f"{text} {name!r}"


class Subjects:
    """Says what a waiter waits on, walking no list twice."""

    def __init__(self, tasks: list[gdb.Value]) -> None:
        self.unfinished = {int(task) for task in tasks} | {int(thread()["outside"].address)}
        self.lists: dict[int, int] = {}

    def list_of(self, waiter: gdb.Value) -> int:
        passed = []
        while not int(waiter) & 1 and int(waiter) not in self.lists:
            passed.append(int(waiter))
            waiter = waiter["next"]
        found = self.lists.get(int(waiter), int(waiter) - 1)
        self.lists.update(dict.fromkeys(passed, found))
        return found

    def describe(self, waiter: gdb.Value) -> str:
        wait, payload = wait_of(waiter), waiter["payload"]["pointer"]
        match wait:
            case "future" | "semaphore":
                return f"{wait} {self.list_of(waiter):#x}"
            case "task":
                return label(owner(self.list_of(waiter), "lull_task", "joiners"))
            case "group":
                return f"group {int(payload):#x} of {cast(payload, 'lull_group')['size']}"
            case "park":
                state = int(cast(payload, "lull_park")["state"]["value"])
                wakers = state // int(gdb.parse_and_eval("lull_park::one_waker"))
                return f"park {int(payload):#x} with {wakers} waker{'s' * (wakers != 1)}"
            case "mutex":
                mutex = cast(self.list_of(waiter), "lull_mutex")
                is_alive = int(mutex["holder"]) in self.unfinished
                holder = label(mutex["holder"]) if is_alive else "a task that has finished"
                return f"mutex {int(mutex):#x}, held by {holder}"
            case "channel_send" | "channel_recv":
                side = "senders" if wait == "channel_send" else "receivers"
                queue = owner(self.list_of(waiter), "lull::rt::ItemQueue", side)
                return f"channel {int(queue):#x}, holding {queue['count']} of {queue['capacity']}"
            case "timer":
                return f"deadline {waiter['payload']['number']}"
            case "descriptor":
                return f"descriptor {runtime(payload, 'Descriptor')['fd']}"
            case "any":
                choice = runtime(payload, "Choice")
                first = runtime(choice + 1, "Alternative")
                count = int(choice["count"])
                parts = [self.describe(first + i) or "nothing" for i in range(min(count, MOST_SHOWN))]
                return "; or ".join(parts + [f"{count - MOST_SHOWN} more"] * (count > MOST_SHOWN))
        return ""


def calls_in(frame: gdb.Value, has_moved_on: bool = False) -> Iterator[Call]:
    """A frame's call and those inlined at its await. lull/abi.h gives the form of the text."""
    function = frame["function"]
    if not function["state_count"]:
        return
    code = int(function["body"] or function["resume"])
    own_name, *records = text_at(function["text"].address).split("\x1d")
    has_state = function["state_count"] > 1 or function["handler_count"] > 0
    state = int(cast(frame + 1, "unsigned int").dereference()) if has_state else 0
    if has_moved_on or state >= len(records) or not records[state]:
        yield Call(own_name, code)
        return
    file = ""
    for index, record in enumerate(records[: state + 1]):
        for place in filter(None, record.split("\x1e")):
            name, changed, line = place.split("\x1f")
            file = changed or file
            if index == state:
                yield Call(f"{name or own_name} at {file}:{line}{' (inlined)' * bool(name)}", code)


def chain(frame: gdb.Value) -> Iterator[Call]:
    for link in linked(frame, "parent"):
        yield from calls_in(link)


def boundaries(task: gdb.Value) -> list[gdb.Value]:
    """Innermost first."""
    kind = constant("Pin::boundary")
    pins = linked(task["pins"], "below")
    return [runtime(pin, "Boundary") for pin in pins if int(pin["size_and_kind"]) % 16 == kind]


def blocked_at(task: gdb.Value) -> list[gdb.Value]:
    """The boundary at which the task is blocked and those outside it, if there is one."""
    for boundary in boundaries(task):
        if int(task["frame"]) == int(boundary["native"].address):
            return list(linked(boundary, "outer"))
    return []


def suspended_calls(task: gdb.Value) -> Iterator[Call]:
    if wait_of(task) == "unstarted":
        yield Call(f"{task['entry'].format_string(address=False).strip(' <>')}, not yet called")
        return
    blocked = blocked_at(task)
    if not blocked:
        yield from chain(task["frame"])
        return
    for boundary in filter(lambda boundary: boundary["suspended"], blocked):
        if boundary["running"]:
            yield from calls_in(boundary["running"], has_moved_on=True)
        yield from chain(boundary["suspended"])
        if boundary["caller"]:
            yield Call(f"{text_at(boundary['caller'])}, which was not lowered")
        yield Call(NATIVE)
    if resumed := blocked[-1]["outer_frame"]:
        yield from calls_in(resumed, has_moved_on=True)
        yield from chain(resumed["parent"])


def native_frames() -> Iterator[gdb.Frame]:
    """Down to the loop."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame and "::run_rounds" not in (frame.name() or ""):
        yield frame
        frame = frame.older()


def running_task() -> gdb.Value | None:
    task = thread()["task"]
    between_turns = any("::prepare_round" in (frame.name() or "") for frame in native_frames())
    return None if not task or between_turns or blocked_at(task) else task


def running_calls(task: gdb.Value) -> Iterator[Call]:
    """The native stack, with the frames that wait beneath each function that was resumed."""
    outward = boundaries(task)
    resuming = (boundary for boundary in outward if boundary["running"])
    for frame in native_frames():
        name, place = frame.name() or "??", frame.find_sal()
        if "::resume_running" in name and (boundary := next(resuming, None)):
            yield from chain(boundary["suspended"])
        elif not PLUMBING.match(name):
            name = re.sub(r"\.resume\b.*", "", name)
            name = re.sub(r"^main\Wtask.*", "(start of main)", name)
            where = f" at {place.symtab.filename}:{place.line}" if place.symtab else ""
            yield Call(name + where, frame.pc())
    if resumed := outward[-1]["outer_frame"] if outward else task["frame"]:
        yield from chain(resumed["parent"])


def backtrace(task: gdb.Value, running: gdb.Value | None) -> tuple[str, ...]:
    is_running = running is not None and task == running
    return tuple(call.text for call in (running_calls if is_running else suspended_calls)(task))


def print_calls(calls: tuple[str, ...]) -> None:
    for text, run in groupby(calls):
        print(f"    {text}" if text == NATIVE else f"    in {text}")
        if repeats := len(list(run)) - 1:
            print(f"    ... the same, {repeats} more")


@in_cplusplus()
def list_tasks(_: str) -> None:
    """List the selected thread's unfinished tasks, with those that wait in one place grouped."""
    tasks, running = list(all_tasks()), running_task()
    groups: dict[tuple[str, tuple[str, ...]], list[gdb.Value]] = {}
    for task in tasks:
        state = "running" if running is not None and task == running else wait_of(task)
        state = {"yield": "ready", "decided": "ready", "any": "one of several"}.get(state, state)
        groups.setdefault((state, backtrace(task, running)), []).append(task)

    subjects = Subjects(tasks)
    print(f"{len(tasks)} task{'s' * (len(tasks) != 1)}")
    for (state, calls), members in groups.items():
        is_waiting = state not in ("running", "ready", "unstarted")
        print(f"\n{len(members)} {'waiting on ' * is_waiting}{state.replace('_', ' ')}:")
        for task in sorted(members, key=lambda task: name_of(task) is None)[:MOST_SHOWN]:
            subject = subjects.describe(task) if is_waiting else ""
            print(f"  {label(task)}{': ' * bool(subject)}{subject}")
        if len(members) > MOST_SHOWN:
            print(f"  and {len(members) - MOST_SHOWN} more")
        print_calls(calls)


def find_task(argument: str, running: gdb.Value | None) -> gdb.Value:
    if not argument:
        if running is None:
            raise gdb.GdbError("lull: no task is running; give one that `lull tasks` lists")
        return running
    for task in all_tasks():
        if argument in (name_of(task), f"{int(task):#x}"):
            return task
    raise gdb.GdbError(f"lull: no unfinished task has the name or address {argument!r}")


@in_cplusplus()
def print_backtrace(argument: str) -> None:
    """Print the async backtrace of the running task, or of the one with this name or address."""
    running = running_task()
    task = find_task(argument, running)
    print(f"{label(task)}:")
    print_calls(backtrace(task, running))


def statements(code: int) -> Iterator[int]:
    """Where each line begins, in both copies of the function that holds the address."""
    table = gdb.find_pc_line(code).symtab
    own = gdb.block_for_pc(code)
    if not table or not own:
        return
    while own.superblock and not own.superblock.is_static:
        own = own.superblock
    assert own.function
    for entry in table.linetable():
        block = gdb.block_for_pc(entry.pc)
        while block and block.superblock and not block.superblock.is_static:
            block = block.superblock
        is_own = block and block.function and block.function.line == own.function.line
        if is_own and entry.line not in (0, own.function.line):
            yield entry.pc


class NextLine(gdb.Breakpoint):  # type: ignore[misc]
    """Stops a task once it has left a line, unless it is only suspending or in a deeper call."""

    def __init__(self, address: int, task: gdb.Value, calls: list[Call]) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.silent = True
        self.task_address, self.calls = int(task), calls

    def stop(self) -> bool:
        if int(thread()["task"]) != self.task_address or thread()["link"]:
            return False
        with in_cplusplus():
            calls = list(running_calls(thread()["task"]))
        return len(calls) <= len(self.calls) and calls[0].text != self.calls[0].text


def step_over(_: str) -> None:
    """Run the running task to its next line, even if it suspends on the way."""
    with in_cplusplus():
        task = find_task("", running_task())
        calls = list(running_calls(task))
    addresses = {address for call in calls[:2] for address in statements(call.code)}
    stops = [NextLine(address, task, calls) for address in addresses]
    try:
        gdb.execute("continue")
    finally:
        for stop in stops:
            stop.delete()
    if gdb.selected_inferior().pid:
        gdb.execute("frame")


def skip_entries(breakpoint: gdb.Breakpoint) -> None:
    """A function's symbol is a checked entry in front of its code; stop only in the code."""
    places = [(place, gdb.block_for_pc(place.address)) for place in breakpoint.locations]
    entries = [
        place
        for place, block in places
        if place.function == "main"
        and not place.source
        or block
        and block.function
        and block.function.name.endswith(".entry")
    ]
    for place in entries if len(entries) < len(places) else []:
        if place.enabled:
            place.enabled = False


def add_command(name: str, action: Callable[[str], None]) -> None:
    def invoke(_self: gdb.Command, argument: str, _from_tty: bool) -> None:
        action(argument)

    members = {"__doc__": action.__doc__, "invoke": invoke}
    type("LullCommand", (gdb.Command,), members)(f"lull {name}", gdb.COMMAND_STACK)


class Prefix(gdb.Command):  # type: ignore[misc]
    """Inspect and step Lull's tasks."""


# In the C locale, gdb would refuse to hand Python a path or a name with an accent.
if codecs.lookup(gdb.host_charset()).name == "ascii":
    gdb.execute("set host-charset UTF-8")
Prefix("lull", gdb.COMMAND_STACK, prefix=True)
add_command("tasks", list_tasks)
add_command("bt", print_backtrace)
add_command("next", step_over)
gdb.events.breakpoint_created.connect(skip_entries)
gdb.events.breakpoint_modified.connect(skip_entries)
gdb.execute("skip -rfunction ^lull(_|::rt::)", to_string=True)

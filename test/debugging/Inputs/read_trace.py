"""Checks that a Chrome trace is well formed, and prints each slice with the slice that woke it."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file)

wakers: dict[str, str] = {}
current = None
clock = 0.0
for event in events:
    phase = event["ph"]
    if phase == "M":
        continue
    assert event["ts"] >= clock, event
    clock = event["ts"]
    assert (current is None) == (phase == "B"), event
    if phase == "B":
        current, woken_by = event["name"], "nobody"
    elif phase == "s":
        assert event["id"] not in wakers, event
        wakers[event["id"]] = str(current)
    elif phase == "f":
        woken_by = wakers.pop(event["id"])
    else:
        outcome = " in ".join(event.get("args", {}).values()) or "no outcome"
        print(f"{current!a}, woken by {woken_by!a}: {outcome}")
        current = None
assert current is None

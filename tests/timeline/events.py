"""What the tests of the timeline share."""

import json
from pathlib import Path
from typing import Any

from harness import ROOT, Profile, output_of

CALLS = {"ZPROF_TRACE": "calls"}
ALL = {"ZPROF_TRACE": "all"}


def checked_events(profile: Profile, *options: str) -> list[dict[str, Any]]:
    """The events, once each thread's are known to be numbered in order and balanced."""
    events: list[dict[str, Any]] = profile.report("--timeline", *options)["events"]
    stacks: dict[int, list[tuple[str, str]]] = {}
    last = None
    for event in events:
        stack = stacks.setdefault(event["thread"], [])
        if last and last["thread"] == event["thread"]:
            assert event["seq"] == last["seq"] + 1 or (options and event["seq"] > last["seq"])
            assert event.get("time_us", 0) >= last.get("time_us", 0)
        if event["kind"] == "exit":
            assert stack.pop() == (event["category"], event["name"])
        assert event["depth"] == len(stack)
        if event["kind"] == "enter":
            stack.append((event["category"], event["name"]))
        last = event
    assert not any(stacks.values())
    return events


def outline(profile: Profile, *options: str, thread: int = 0) -> str:
    """A thread's events as "main(parse(token())emit())".

    A span is "category:name". ~ marks what is resumed, ^ restored and ! unfinished.
    """
    text = ""
    for event in checked_events(profile, *options):
        if event["thread"] != thread:
            continue
        if event["kind"] == "exit":
            text += "!)" if event.get("unfinished") else ")"
            continue
        text += "~" * event.get("resumed", False) + "^" * event.get("restored", False)
        text += "" if event["category"] == "call" else f"{event['category']}:"
        text += f"{event['name']}("
    return text


def speedscope_outlines(path: Path) -> dict[str, str]:
    """What the real speedscope makes of a trace: for each thread, text like "main(parse())"."""
    saved = json.loads(output_of(["node", ROOT / "tests/consumers/speedscope.js", path], ROOT))
    assert not saved["complaints"]
    names = [frame["name"] for frame in saved["shared"]["frames"]]
    return {
        thread["name"]: "".join(
            f"{names[event['frame']]}(" if event["type"] == "O" else ")"
            for event in thread["events"]
        )
        for thread in saved["profiles"]
    }

"""Snapshots on demand, and the console's ways with them."""

import json
import os
import re

from harness import BUILD, ROOT, ZPROF, Profile, run, zprof


def test_a_snapshot_is_saved_and_says_what_grew(subject):
    subject.tell("keep 10")
    first = subject.output("snapshot", subject.pid, "first")
    assert "Growth" not in first and "shelf" in first.split("Holders")[1]
    subject.tell("keep 25")
    text = subject.output("snapshot", subject.pid, "sec\033ond")
    assert "\033" not in text and "Growth since snapshot 1 (first" in text
    assert re.search(r"\+25 +\+25.0 kB +widget\n.*\n +\+25 +\+25.0 kB +shelf.top$", text, re.M)
    saved = re.match(r"Snapshot 2 is in (.*)", text)[1]
    assert "35.0 kB in 35 blocks" in subject.output("view", "--heap", saved)
    subject.end()
    assert "Snapshots: 2" in Profile(subject.folder / "app.ecoprof").view("--heap")


def test_a_snapshot_that_cannot_be_written_is_not_lost(subject):
    done = subject.zprof("snapshot", subject.pid, "-o", "missing/heap.ecoprof")
    assert done.returncode == 1 and "`save 1 FILE`" in done.stderr
    subject.console("save 1 heap.heapsnapshot")
    assert json.loads((subject.folder / "heap.heapsnapshot").read_text())["snapshot"]["node_count"]


def test_a_heap_report_takes_the_first_snapshot(subject):
    subject.tell("keep 2")
    assert subject.report("--heap")["heap"]["largest"][0]["held_by"] == "shelf.top -> widget"


def test_listing_comparing_and_deleting(subject):
    for count, title in [(1, "one"), (20, "'and two'"), (300, "")]:
        subject.tell(f"keep {count}")
        subject.console(f"snapshot {title}  # a comment")
    assert re.search(r"\+20 +\+20.0 kB", subject.console("compare one 'and two'"))
    assert re.search(r"\+300 +\+300 kB", subject.console("compare"))
    assert re.findall(
        r"^ +(\d) .* (\d+) +[\d.]+ kB", subject.console("delete 2", "list"), re.M
    ) == [
        ("1", "1"),
        ("3", "321"),
    ]
    assert "since snapshot 3" in subject.console("snapshot")
    assert subject.console("delete all", "list").endswith("no snapshots\n")
    assert not list(subject.folder.glob("*.snapshot"))


def test_walking_a_file(subject):
    subject.tell("keep 3")
    subject.console("snapshot", "save 1 heap.ecoprof")

    def walk(*lines):
        return subject.output("console", "heap.ecoprof", input="\n".join(lines))

    assert re.search(r"shelf$", walk("root", "children"), re.M)
    newest = re.search(r"(\d+) +3.00 kB +1.00 kB +widget +shelf.top -> widget", walk("largest"))[1]
    middle = re.search(r"(\d+) +2.00 kB +1.00 kB +widget +next", walk(f"children {newest}"))[1]
    text = walk(f"node {middle}", "retainers", "dominator")
    assert re.search(r"allocated at: main:\d+ > obey:\d+ > keep_widget:\d+", text)
    assert re.search(rf" {newest} +3.00 kB +1.00 kB +widget +next\nnode {newest}: widget", text)
    inside = int(re.search(r"at (0x\w+)", text)[1], 16) + 500
    assert walk(f"node {inside:#x}").startswith(f"node {middle}: ")
    assert json.loads(walk("view --json"))["allocations"]["allocs"] == 3


def test_a_script_goes_on_after_errors_and_then_fails(subject):
    subject.console("snapshot", "save 1 heap.ecoprof")
    errors = {
        "fly": "unknown command 'fly'",
        "start": "is for a running process",
        "save 1": "usage: save SNAPSHOT FILE",
        "save 1 heap.ecoprof": "would replace",
        "use 'open": "a quote is left open",
        "use 9": "no snapshot '9'",
        "node 99999": "no node '99999'",
        "node 0x10": "no node '0x10'",
        "largest many": "not a number of rows",
        "dominator": "the root has no dominator",
        "compare": "not two snapshots",
        "view --nonsense": "--nonsense",
    }
    script = "\n".join([*errors, "list", "quit", "fly"])
    done = zprof("console", "heap.ecoprof", cwd=subject.folder, input=script)
    assert done.returncode == 1 and "blocks" in done.stdout
    said = done.stderr.splitlines()
    assert len(said) == len(errors), said
    assert all(part in line for part, line in zip(errors.values(), said)), said


def test_history_and_completion(subject, terminal):
    before = terminal.settings()
    terminal.enter(ZPROF, "console", subject.pid)
    terminal.shows(r"^\(zprof\)")
    terminal.keys("stat", "Tab", "Enter")
    terminal.shows(r"is recording\n\(zprof\)")
    terminal.keys("view --fol", "Tab")
    terminal.shows("view --folded")
    terminal.keys("C-c")
    terminal.shows(r"--folded.*\n\(zprof\)")
    terminal.keys("C-d")
    terminal.shows(r"ready> *\n*\Z")
    assert terminal.settings() == before
    terminal.enter(ZPROF, "console", subject.pid)
    terminal.shows(r"ready> .*\n.*lists the commands\n\(zprof\) *\n*\Z")
    terminal.keys("Up")
    terminal.shows(r"^\(zprof\) status")


def test_the_walkthrough_finds_the_leak(folder):
    """Runs the page's commands, and requires each line of the output that the page shows."""
    page = (ROOT / "docs/guides/live.md").read_text()
    walkthrough = re.search(r"^## Finding a leak.*?(?=^## )", page, re.M | re.S)[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", walkthrough, re.S))
    (folder / "docs").symlink_to(ROOT / "docs")
    path = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "no_proxy": "*"}
    done = run(["bash", "-ec", "trap 'kill $(jobs -p) 2>&- || :' EXIT\n" + script], folder, path)
    assert done.returncode == 0, done.stderr
    shown = "".join(re.findall(r"```text\n(.*?)```", walkthrough, re.S)).splitlines()
    assert any("sessions.expired" in line for line in shown)

    def steady(text):
        return re.sub(r"after [\d.]+ m?s|0x[0-9a-f]+", "", text)

    assert [line for line in shown if steady(line) not in steady(done.stdout)] == [], done.stdout

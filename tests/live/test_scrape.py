"""Go's pprof endpoints, with Go's own client, and what Pyroscope and Parca require of them."""

import contextlib
import gzip
import re
import socket
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import ZPROF, output_of, run, start
from harness.served import fetch, served
from live.support import eventually, running

MEMORY = ["alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes"]
# For each endpoint: its sample types, the default one, and the type of its period.
AS_GO = {
    "profile?seconds=1": (["samples/count", "cpu/nanoseconds"], "cpu", "cpu/nanoseconds"),
    "heap": (MEMORY, "inuse_space", "space/bytes"),
    "allocs": (MEMORY, "alloc_space", "space/bytes"),
    "block": (["contentions/count", "delay/nanoseconds"], "delay", "contentions/count"),
}


def fields_of(message):
    """The values of each field of a protobuf message, by its number."""
    fields, rest = defaultdict(list), iter(message)

    def number(first):
        return first if first < 128 else first - 128 + (number(next(rest)) << 7)

    for first in rest:
        key, value = number(first), number(next(rest))
        fields[key >> 3].append(bytes(next(rest) for _ in range(value)) if key & 7 else value)
    return fields


class Decoded:
    """As it is on the wire, since Go's client renumbers what it reads."""

    def __init__(self, body):
        self.fields = fields_of(gzip.decompress(body))
        self.strings = [text.decode() for text in self.fields[6]]
        self.time_ns, self.duration_ns = sum(self.fields[9]), sum(self.fields[10])

    def entries(self, number):
        return [fields_of(entry) for entry in self.fields[number]]

    def types(self, number):
        return [f"{self.strings[t[1][0]]}/{self.strings[t[2][0]]}" for t in self.entries(number)]

    def shape(self):
        return self.types(1), self.strings[self.fields[14][0]], self.types(11)[0]

    def ids_are_in_order(self):
        lists = [[entry[1][0] for entry in self.entries(number)] for number in (3, 4, 5)]
        return all(ids and ids == list(range(1, len(ids) + 1)) for ids in lists)

    def addresses(self):
        """The function and line at each address."""
        names = {function[1][0]: sum(function[2]) for function in self.entries(5)}
        lines = [(place[3][0], fields_of(place[4][0])) for place in self.entries(4)]
        return {(at, self.strings[names[line[1][0]]], sum(line[2])) for at, line in lines}


def scrape(url, endpoint):
    status, body = fetch(url, f"/debug/pprof/{endpoint}")
    assert status == 200, body
    return Decoded(body)


def go_pprof(subject, url, endpoint, *options):
    command = ["go", "tool", "pprof", "-top", "-nodefraction=0", *options]
    env = {"PPROF_TMPDIR": subject.folder}
    return run([*command, f"{url}/pprof/{endpoint}"], subject.folder, env)


def flat(subject, url, endpoint, *options):
    """What Go's client says that each function cost by itself."""
    done = go_pprof(subject, url, endpoint, *options)
    assert done.returncode == 0, done.stderr
    rows = re.findall(r"^ *(-?[\d.]+)\w* +\S+% +\S+% +\S+ +\S+% +(\S+)", done.stdout, re.M)
    return defaultdict(float, {name: float(amount) for amount, name in rows})


@contextlib.contextmanager
def under_way(url, endpoint):
    """A scrape that the server has begun: requests are taken in the order that they arrive."""
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            f"GET /debug/pprof/{endpoint} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode()
        )
        assert fetch(url, "/debug/pprof/")[0] == 200
        yield lambda: connection.makefile("rb").read().partition(b"\r\n\r\n")[2]


def test_go_reads_every_endpoint(app):
    with running(app, {"ZPROF_WAITS": 1}) as subject, served("--pid", subject.pid) as url:
        for line in ("keep 30", "temp 500", "spin", "work"):
            subject.tell(line)
        assert flat(subject, url, "heap", "-unit=B")["keep_widget"] == 30_000
        objects = flat(subject, url, "allocs", "-sample_index=alloc_objects")
        assert objects["keep_widget"] == 30 and objects["use_scratch"] >= 500
        assert flat(subject, url, "block", "-sample_index=contentions")["epoll_wait"] >= 1
        busy = flat(subject, url, "profile?seconds=1", "-unit=ms")
        assert sum(busy.values()) > 0 and "main" not in busy


def test_each_has_the_shape_that_collectors_expect(subject):
    subject.tell("keep 3")
    with served("--pid", subject.pid) as url:
        for endpoint, shape in AS_GO.items():
            began_ns = time.time_ns()
            profile = scrape(url, endpoint)
            assert profile.shape() == shape and profile.ids_are_in_order()
            assert began_ns - 50e6 < profile.time_ns < time.time_ns() + 50e6
            assert profile.duration_ns > 0.5e9 if "seconds" in endpoint else not profile.duration_ns
        assert not profile.fields[2] and any("--waits" in text for text in profile.strings)


def test_a_frame_keeps_its_own_address_between_scrapes(subject):
    subject.tell("keep 3")
    with served("--pid", subject.pid) as url:
        first = scrape(url, "allocs").addresses()
        subject.tell("temp 3")
        second = scrape(url, "allocs").addresses()
    assert {place for place in first if place[1] == "keep_widget"} & second
    assert len({place[0] for place in first | second}) == len(first | second) > len(first)


def test_seconds_give_the_change_of_the_heap(subject):
    subject.tell("keep 30")
    with served("--pid", subject.pid) as url, under_way(url, "heap?seconds=2") as body:
        subject.tell("keep 4")
        (subject.folder / "change.pb.gz").write_bytes(body())
    top = output_of(["go", "tool", "pprof", "-top", "-unit=B", "change.pb.gz"], subject.folder)
    assert re.search(r"^ +4000B .* keep_widget$", top, re.M), top


def test_the_export_can_be_one_kind(subject):
    subject.tell("keep 3")
    subject.tell("spin")
    subject.end()

    def export(*options):
        subject.output("view", *options, "-o", "out.pb.gz")
        return Decoded((subject.folder / "out.pb.gz").read_bytes())

    assert export("--pprof").ids_are_in_order()
    assert export("--pprof-as", "cpu").shape() == AS_GO["profile?seconds=1"]
    assert export("--pprof-as", "heap").shape() == AS_GO["heap"]
    assert "--waits" in subject.zprof("view", "--pprof-as", "block", "-o", "x").stderr
    assert "cpu, heap, allocs or block" in subject.zprof("view", "--pprof-as", "all").stderr


def test_long_scrapes_hold_up_nothing_and_end_with_their_clients(subject):
    with contextlib.ExitStack() as outlasting, served("--pid", subject.pid) as url:
        with contextlib.ExitStack() as scrapes:
            for _ in range(16):
                scrapes.enter_context(under_way(url, "profile?seconds=3600"))
            assert fetch(url, "/debug/pprof/profile")[0] == 429
            assert scrape(url, "heap").shape() == AS_GO["heap"]
        eventually(lambda: fetch(url, "/debug/pprof/heap?seconds=1")[0] == 200)
        with ThreadPoolExecutor(3) as pool:
            assert all(pool.map(scrape, [url] * 3, ["profile?seconds=1"] * 3))
        outlasting.enter_context(under_way(url, "profile"))


@pytest.mark.parametrize(
    "query", ["seconds=0", "seconds=-1", "seconds=1s", "seconds=9999", "debug=1"]
)
def test_a_wrong_parameter(subject, query):
    with served("--pid", subject.pid) as url:
        status, body = fetch(url, f"/debug/pprof/heap?{query}")
    assert status == 400 and query.partition("=")[0].encode() in body


def test_go_prints_why_there_is_no_profile(subject):
    with served("--pid", subject.pid) as url:
        assert "heap, allocs and block" in go_pprof(subject, url, "goroutine").stderr
        subject.console("stop")
        assert "is not recording" in go_pprof(subject, url, "heap").stderr
        subject.end()
        assert "has ended" in go_pprof(subject, url, "profile").stderr


def test_the_servers_memory_stays_flat(subject):
    subject.tell("keep 30")
    with start([ZPROF, "ui", "--port", 0, "--pid", subject.pid]) as server:
        url, sizes_kb = server.stdout.readline().strip(), []
        for count in (30, 300):
            for _ in range(count):
                assert fetch(url, "/debug/pprof/allocs")[0] == 200
            status = Path(f"/proc/{server.pid}/status").read_text()
            sizes_kb.append(int(re.search(r"RssAnon:\s+(\d+)", status)[1]))
    assert sizes_kb[1] - sizes_kb[0] < 600

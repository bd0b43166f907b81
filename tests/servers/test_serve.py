"""zprof serve, on real servers with real clients on loopback."""

import contextlib
import http.client
import json
import os
import random
import re
import secrets
import signal
import socket
import uuid
from pathlib import Path

import pytest
from harness import ZPROF, Profile, build, start
from harness.process import HANG_LIMIT_S

HERE = Path(__file__).parent


class Server:
    def __init__(self, process, folder):
        self.process = process
        self.folder = folder
        self.port = int(process.stdout.readline())
        self.printed = ""

    def client(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, HANG_LIMIT_S))

    def raw(self):
        return socket.create_connection(("127.0.0.1", self.port), HANG_LIMIT_S)

    def exchange(self, data):
        """All that the server says to the bytes."""
        with self.raw() as connection, contextlib.suppress(OSError):
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: connection.recv(1 << 16), b""))

    def stop(self):
        # A response can be read before its sender has noted it. A single thread is past that once
        # it has closed another connection.
        self.exchange(b"")
        self.process.send_signal(signal.SIGINT)
        self.printed = self.process.communicate(timeout=HANG_LIMIT_S)[1]
        assert self.process.returncode == 0, self.printed
        return Profile(self.folder / "app.ecoprof")


@contextlib.contextmanager
def serving(folder, *words, env=None):
    with start([ZPROF, "serve", *words], folder, env) as process:
        yield Server(process, folder)


def fetch(client, path, method="GET", **options):
    client.request(method, path, **options)
    response = client.getresponse()
    return response.status, response.read()


def routes_of(report):
    return {row["route"]: row for row in report["routes"]}


def counts_of(profile):
    return {route: row["count"] for route, row in routes_of(profile.report()).items()}


def built(tmp_path_factory, source, *arguments, **options):
    folder = tmp_path_factory.mktemp("server")
    return build(folder, HERE / source, *arguments, **options).folder / "app"


@pytest.fixture(scope="module")
def epoll_server(tmp_path_factory):
    return built(tmp_path_factory, "epoll_server.c", flags=["-lsqlite3"])


@pytest.fixture(scope="module")
def library_server(tmp_path_factory):
    flags = ["-lsqlite3", "-lmicrohttpd"]
    return built(tmp_path_factory, "library_server.c", "preload", flags=flags)


def test_light_mode_estimates_the_allocations_of_each_route(folder, library_server):
    options = ["--sample-bytes=16", library_server, "pool"]
    with serving(folder, *options, env={"ZPROF_SEED": 1}) as server:
        with server.client() as client:
            for number in range(100):
                assert fetch(client, f"/users/{number}")[0] == 200
        profile = server.stop()
    assert counts_of(profile) == {"GET /users/:id": 100}
    folded = profile.view("--folded", "allocs", "--route", "users")
    assert 250 <= int(re.search(r"show_user (\d+)\n", folded)[1]) <= 350
    assert re.search(r" 100 .* ~[\d,]+ +~[\d.]+ [kM]B .*GET /users/:id", server.printed)


@pytest.mark.parametrize("threading", ["select", "pool", "thread-per-connection"])
def test_a_library_server_is_reported_by_route(folder, library_server, threading):
    with serving(folder, library_server, threading) as server:
        with server.client() as one, server.client() as other:
            for number in range(20):
                assert fetch(one, f"/users/{number}?page={number}") == (200, b"hello")
                assert fetch(other, "/gone", "POST", body=b"x" * 50000)[0] == 404
            assert fetch(one, "/gone", "HEAD") == (404, b"")
            assert fetch(one, f"/users/{uuid.uuid4()}")[0] == 200
        profile = server.stop()
    assert counts_of(profile) == {"GET /users/:id": 21, "POST /gone": 20, "HEAD /gone": 1}
    routes = routes_of(profile.report())
    users = routes["GET /users/:id"]
    assert (users["statuses"], users["answered"], users["queries"]) == ({"200": 21}, 21, 21)
    assert 0 <= users["p50_us"] <= users["p99_us"] <= profile.report()["wall_us"]
    assert (routes["POST /gone"]["statuses"], routes["POST /gone"]["queries"]) == ({"404": 20}, 0)
    assert "show_user 63\n" in profile.view("--folded", "allocs", "--route", "users")
    assert "show_user" not in profile.view("--folded", "allocs", "--route", "gone")
    assert profile.report()["subsystems"]["requests"] == 42
    header, *rows = server.printed[server.printed.index("count ") :].splitlines()
    assert header.split()[:8] == "count p50 p99 cpu allocs bytes queries route".split()
    assert any(row.split()[:1] == ["21"] and "GET /users/:id" in row for row in rows)


def test_one_thread_that_interleaves_connections_charges_each_its_own(folder, epoll_server):
    with serving(folder, epoll_server) as server:
        with server.client() as held, server.client() as busy:
            held.request("GET", "/held")
            assert server.process.stdout.readline() == "holding\n"
            for path in ["/spin", "/users/1", "/file", "/chunks"] * 5 + ["/release"]:
                assert fetch(busy, path)[0] == 200
            assert held.getresponse().status == 202
        profile = server.stop()
    routes = routes_of(profile.report())
    assert {route: row["statuses"] for route, row in routes.items()} == {
        **{f"GET /{name}": {"200": 5} for name in ("spin", "users/:id", "file", "chunks")},
        "GET /held": {"202": 1},
        "GET /release": {"200": 1},
    }
    assert routes["GET /spin"]["p50_us"] >= 29_000 and routes["GET /held"]["p50_us"] >= 145_000
    assert routes["GET /spin"]["cpu_us"] > 100_000 > 3 * routes["GET /held"]["cpu_us"]
    assert "main;serve;handle;spin" in profile.view("--folded", "time", "--route", "spin")
    assert ";spin" not in profile.view("--folded", "time", "--route", "held|users")
    narrowed = profile.report("--route", "users")
    assert [narrowed["subsystems"][key] for key in ("requests", "queries")] == [5, 5]
    assert "no route matches --route 'show_user'" in profile.view("--route", "show_user")


def test_pipelined_split_and_disguised_requests_count_once(folder, epoll_server):
    disguised = b"GET /inside HTTP/1.1\r\n\r\n"
    post = b"POST /hello HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(disguised), disguised)
    with serving(folder, epoll_server) as server:
        answers = server.exchange((b"GET /users/7 HTTP/1.1\r\n\r\n" + post) * 150)
        assert answers.count(b"HTTP/1.1 200") == 300
        with server.raw() as slow:
            slow.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for byte in b"GET /slow HTTP/1.1\r\n\r\n":
                slow.send(bytes([byte]))
                server.exchange(b"")
            assert slow.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 404"
        profile = server.stop()
    assert counts_of(profile) == {"GET /users/:id": 150, "POST /hello": 150, "GET /slow": 1}
    routes = routes_of(profile.report())
    assert [routes[name]["queries"] for name in ("GET /users/:id", "POST /hello")] == [150, 0]
    assert all(row["answered"] == row["count"] for row in routes.values())


def data_of_sparse_file(path):
    data, end = b"", 0
    with open(path, "rb", buffering=0) as file, pytest.raises(OSError, match="No such device"):
        while True:
            first = file.seek(end, os.SEEK_DATA)
            end = file.seek(first, os.SEEK_HOLE)
            data += os.pread(file.fileno(), end - first, first)
    return data


def test_secrets_reach_no_file(folder, epoll_server):
    secret, number, user = secrets.token_hex(8), str(secrets.randbits(30) + 10**9), uuid.uuid4()
    with serving(folder, "--waits", epoll_server, env={"ZPROF_TRACE": "all"}) as server:
        with server.client() as client:
            headers = {"Authorization": f"Bearer {secret}", secret: "1"}
            fetch(client, f"/users/{number}?password={secret}", headers=headers)
            fetch(client, f"/users/{user}/keys;session={secret}", "POST", body=secret)
            fetch(client, f"http://ann:{secret}@{secret}.test/mail/{secret}@x.org#{secret}")
        [recording] = map(data_of_sparse_file, folder.glob("*.rec"))
        profile = server.stop()
    assert set(counts_of(profile)) == {"GET /users/:id", "POST /users/:id/keys", "GET /mail/:id"}
    for stored in (recording, profile.path.read_bytes()):
        assert b"POST /users/:id/keys" in stored and b"select ?, ?" in stored
        assert not [text for text in (secret, number, str(user)[:13]) if text.encode() in stored]


def test_bad_traffic_changes_nothing_that_the_server_does(folder, epoll_server):
    noise = random.Random(1)
    traffic = [
        *(noise.randbytes(size) for size in (1, 100, 5000, 3_000_000)),
        b"\x16\x03\x01\x02\x00" + bytes(512),
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        b"GET /" + b"a/" * 4000 + b" HTTP/1.1\r\n\r\n",
        b"GET /" + b"a" * 1_000_000,
        b"GET /\x1b[31m\xff\"' HTTP/1.1\r\n\r\n",
        b"POST /hello HTTP/1.1\r\nContent-Length: %d\r\n\r\nGET /no HTTP/1.1\r\n" % 10**23,
        b"POST /hello HTTP/1.1\r\nContent-Length: -5\r\n\r\n",
        b"POST /hello HTTP/1.1\r\nContent-Length: 20000000\r\n\r\n" + bytes(20_000_000),
        b"\r\n\r\n",
    ]
    with start([epoll_server], folder, {"ZPROF": "off"}) as process:
        plain = Server(process, folder)
        expected = [plain.exchange(data) or b"" for data in traffic]
    with serving(folder, epoll_server) as server:
        assert [server.exchange(data) or b"" for data in traffic] == expected
        with server.client() as client:
            assert fetch(client, "/hello") == (200, b"hello")
        profile = server.stop()
    counts = counts_of(profile)
    assert (counts.pop("GET /hello"), counts.pop("POST /hello"), counts.pop("GET /:id")) == (
        1,
        3,
        1,
    )
    assert [route[:8] + route[-6:] for route in counts] == ["GET /a/a/a/..."]
    assert profile.warns("something other than plain HTTP/1.x")


def test_the_number_of_routes_is_bounded(folder, epoll_server):
    with serving(folder, epoll_server) as server:
        server.exchange(b"".join(b"GET /page%d HTTP/1.1\r\n\r\n" % n for n in range(1500)))
        profile = server.stop()
    counts = counts_of(profile)
    assert (len(counts), counts["(other)"], sum(counts.values())) == (1001, 500, 1500)
    assert profile.warns("500 spans are under (other)")
    assert "961 more routes" in server.printed


def test_json_output(folder, epoll_server):
    with serving(folder, "--waits", "--output", "serve.json", epoll_server) as server:
        with server.client() as client:
            fetch(client, "/users/1")
        server.stop()
    report = json.loads((folder / "serve.json").read_text())
    [row] = report["routes"]
    assert (row["route"], row["count"], row["queries"]) == ("GET /users/:id", 1, 1)
    assert row["allocs"] >= 3 and row["p50_us"] == row["p99_us"] > 0
    assert [(span["name"], span["time_us"] > 0) for span in report["spans"]] == [
        ("select ?, ?", True)
    ]
    assert row["wait_us"] <= report["wall_us"]


def test_a_route_of_a_program_with_call_probes_has_sampled_time(folder):
    build(folder, HERE / "epoll_server.c", flags=["-lsqlite3"], options=["--profile-calls"])
    with serving(folder, "./app") as server:
        server.exchange(b"GET /spin HTTP/1.1\r\n\r\n" * 3)
        profile = server.stop()
    assert ";spin" in profile.view("--folded", "time", "--route", "spin")
    assert [profile.report(*words)["time"] for words in ([], ["--route=spin"])] == [
        "elapsed",
        "cpu",
    ]


def test_a_server_that_will_not_stop_is_killed_at_the_second_interrupt(folder):
    build(
        folder,
        """int main(void) {
            signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN);
            puts("0"), fflush(stdout);
            for (;;) pause();
        }""",
    )
    with serving(folder, "./app") as server:
        server.process.send_signal(signal.SIGINT)
        assert "sending SIGTERM" in server.process.stderr.readline()
        server.process.send_signal(signal.SIGINT)
        printed = server.process.stderr.read()
        assert server.process.wait() == 0
    assert "killed by SIGKILL" in printed and "Requests: none" in printed


@pytest.mark.parametrize("whole_group", [True, False])
def test_forked_workers_are_added_up(folder, whole_group):
    source = """#include "loopback.h"
        int main(void) {
            int port, listener = listen_on_loopback(&port);
            printf("%d\\n", port), fflush(stdout);
            TIMES(3) {
                int fd = accept(listener, NULL, NULL);
                char request[256];
                if (fork() == 0) {
                    REQUIRE(read(fd, request, sizeof request) > 0 && write(fd, OK, strlen(OK)) > 0);
                    close(fd), close(1), close(2);
                    if (i == 2) pause();
                    exit(0);
                }
                close(fd);
            }
            pause();
        }"""
    build(folder, source)
    with serving(folder, "./app") as server:
        for number in range(3):
            assert server.exchange(b"GET /jobs/%d HTTP/1.1\r\n\r\n" % number).endswith(b"ok")
        (os.killpg if whole_group else os.kill)(server.process.pid, signal.SIGINT)
        assert "Requests: 3 on 1 route" in server.process.stderr.read()
    assert counts_of(Profile(folder / "app.all.ecoprof")) == {"GET /jobs/:id": 3}


def test_the_timeline_has_each_query_inside_its_request(folder, epoll_server):
    with serving(folder, "--trace=requests,queries", epoll_server) as server:
        server.exchange(b"GET /users/1 HTTP/1.1\r\n\r\nGET /hello HTTP/1.1\r\n\r\n")
        profile = server.stop()
    events = profile.report("--timeline")["events"]
    assert [(e["category"], e["name"], e["depth"]) for e in events if e["kind"] == "enter"] == [
        ("request", "GET /users/:id", 0),
        ("query", "select ?, ?", 1),
        ("request", "GET /hello", 0),
    ]

"""Queries through libpq, against a real PostgreSQL on loopback."""

import secrets
import signal
import socket
from pathlib import Path

import pytest
from harness import AS_NOBODY, build, output_of, start

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: int(path.parent.name))


@pytest.fixture
def connection_string(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    creation = [
        "-D",
        "data",
        "-U",
        "test",
        "--auth=trust",
        "--no-sync",
        "--no-locale",
        "-E",
        "UTF8",
    ]
    output_of([*AS_NOBODY, PROGRAMS / "initdb", *creation], folder)
    settings = ["-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""]
    with start([*AS_NOBODY, PROGRAMS / "postgres", *settings], folder) as server:
        assert any("ready to accept connections" in line for line in server.stderr)
        yield f"postgresql://test@127.0.0.1:{port}/postgres"
        server.send_signal(signal.SIGINT)
        server.communicate()


def test_each_statement_counts_once_and_keeps_no_literal(folder, connection_string):
    secret = secrets.token_hex(8)
    app = build(folder, Path(__file__).with_name("postgres_client.c"), flags=["-lpq"])
    settings = {"ZPROF_WAITS": 1, "ZPROF_TRACE": "queries", "ZPROF_TIMESTAMPS": 1}
    profile = app.profile(connection_string, secret, env=settings)
    assert {span["name"]: span["count"] for span in profile.report()["spans"]} == {
        'create temp table "Keys"(key text); insert into "Keys" values (?)': 2,
        "select ?, ?, ?": 1,
        "select $1::text": 3,
        "select length($1) + ?": 4,
        "select upper($1)": 5,
        "select pg_sleep(?)": 1,
    }
    assert profile.report()["subsystems"]["queries"] == 16
    assert profile.total("queries", "main", "runs") == 3
    assert profile.row("spans", "select pg_sleep(?)")["time_us"] > 0
    assert secret.encode() not in profile.path.read_bytes()


def test_a_pipelines_time_goes_to_the_query_that_took_it(folder, connection_string):
    app = build(folder, Path(__file__).with_name("postgres_client.c"), flags=["-lpq"])
    settings = {"ZPROF_TRACE": "queries", "ZPROF_TIMESTAMPS": 1}
    report = app.profile(connection_string, "pipeline", env=settings).report()
    slow = {span["name"] for span in report["spans"] if (span["time_us"] or 0) > 250_000}
    assert slow == {"select pg_sleep(?) as slow", "(pipeline)"}
    assert report["subsystems"]["queries"] == 5

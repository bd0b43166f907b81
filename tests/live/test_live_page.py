"""The web page of a running process, and the signal that starts its server."""

import http.client
import os
import re
import signal
import urllib.parse

import pytest
from harness import ROOT, ZPROF, output_of, start
from harness.process import HANG_LIMIT_S
from harness.served import served
from live.support import allocs_of, eventually, running


def ask(url, method, path, **headers):
    address = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    connection.request(method, f"{address.path}{path}?{address.query}", headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode(errors="replace")


def is_refused(url):
    try:
        ask(url, "GET", "")
    except ConnectionError:
        return True
    return False


def test_the_buttons_in_a_browser(app):
    with running(app, {"ZPROF_TRACE": "all"}) as subject, served("--pid", subject.pid) as url:
        subject.tell("keep 30")
        subject.tell("work")
        with start(
            ["node", ROOT / "tests/consumers/page/live.js", url, ZPROF, subject.pid]
        ) as user:
            assert user.stdout.readline() == "end the process\n", user.stderr.read()
            subject.end()
            assert user.wait(HANG_LIMIT_S) == 0, user.stderr.read()


def test_the_page_marks_estimates_and_switches_to_exact(app):
    with running(app, {"ZPROF": "light", "ZPROF_SEED": 1}) as subject:
        subject.tell("keep 10000")
        with served("--pid", subject.pid) as url:
            output_of(["node", ROOT / "tests/consumers/page/light.js", url])
        subject.end()


def test_commands_need_a_post_from_the_page_itself(subject):
    with served("--pid", subject.pid) as url:
        assert ask(url, "GET", "/control/stop")[0] == 405
        assert ask(url, "POST", "/control/stop", Origin="http://other.invalid")[0] == 403
        assert ask(url, "POST", "/control/fly")[0] == 404
        assert ask(url, "POST", "/control/status") == (200, "recording\n\n")
        assert ask(url, "POST", "/control/stop") == (200, "not recording\n\n")
        subject.tell("keep 9")
        assert allocs_of(subject.report(), "keep_widget") == 0
        subject.end()
        assert "has ended; read its profile" in ask(url, "POST", "/control/start")[1]
        assert ask(url, "GET", "/data/index")[0] == 200


def test_the_debug_signal_starts_and_stops_the_server(app):
    command = [ZPROF, "run", "--quiet", "--debug-signal", "USR2", "./app"]
    with running(app, {"ZPROF_HOST": "127.0.0.2", "ZPROF_PORT": 0}, command) as subject:

        def toggle():
            os.kill(subject.pid, signal.SIGUSR2)
            return subject.process.stderr.readline()

        url = re.search(r"http://127.0.0.2:\d+/debug\?token=\w+", toggle())[0]
        assert ask(url, "POST", "/control/status") == (200, "recording\n\n")
        assert ask(url.split("?")[0], "POST", "/control/stop")[0] == 403
        assert "has stopped" in toggle()
        assert is_refused(url)
        url = re.search(r"http://[^;]+", toggle())[0]
        assert not is_refused(url)
        subject.end()
        eventually(lambda: is_refused(url))


def test_the_debug_signal_takes_the_token_from_a_file(app):
    token = "0123456789abcdef"
    (app.folder / "token").write_text(token)
    env = {"ZPROF_DEBUG_SIGNAL": "USR2", "ZPROF_HOST": "127.0.0.2", "ZPROF_PORT": 0}
    with running(app, {**env, "ZPROF_TOKEN_FILE": app.folder / "token"}) as subject:
        os.kill(subject.pid, signal.SIGUSR2)
        url = re.search(r"http://[^;]+", subject.process.stderr.readline())[0]
        assert ask(url, "GET", "/pprof/heap")[0] == 403
        assert ask(url, "GET", "/pprof/heap", Authorization=f"Bearer {token}")[0] == 200
        subject.end()
        eventually(lambda: is_refused(url))


@pytest.mark.parametrize(
    "env, words",
    [
        ({"ZPROF_DEBUG_SIGNAL": "KILL"}, "is not one that zprof can take"),
        ({"ZPROF_DEBUG_SIGNAL": "12", "ZPROF_SNAPSHOT_SIGNAL": "USR2"}, "snapshot signal too"),
    ],
)
def test_a_debug_signal_that_will_not_do(app, env, words):
    done = app.run(env=env, input="")
    assert done.returncode == 0 and words in done.stderr

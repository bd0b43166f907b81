"""What zprof ui lets a request read, and what --html writes."""

import base64
import contextlib
import os
import re
import socket
import zlib
from urllib.parse import urlsplit

import pytest
from harness import ROOT, ZPROF, build, output_of, start, zprof
from harness.crafted import Crafted
from harness.served import fetch, served

HOSTILE = "</script><img onerror=alert(1)>"


@pytest.fixture(scope="module")
def profile(module_folder):
    crafted = Crafted()
    crafted.spend(["main", HOSTILE], 200)
    crafted.spend(["main", "other"], 100)
    return crafted.save(module_folder).path


@pytest.fixture(scope="module")
def url(profile):
    with served(cwd=profile.parent) as address:
        yield address


def test_it_listens_on_loopback_alone_and_its_own_user_needs_no_token(url):
    assert re.fullmatch(r"http://localhost:\d+/debug", url)
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    port = f":{urlsplit(url).port:04X}"
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == [
        f"0100007F{port}"
    ]
    assert fetch(url, "/debug")[1].startswith(b"<!doctype html>")
    assert fetch(url, "/")[0] == 302


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"Host": "127.0.0.1"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": None}, 403),
        ({"Host": "other.invalid"}, 403),
        ({"Host": "localhost.other.invalid"}, 403),
        ({"Host": "localhost:80@other.invalid"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Host": "x" * 999}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(url, headers, status):
    answer, body = fetch(url, "/debug/data/names-0", **headers)
    assert (answer, b"onerror" in body) == (status, status == 200)


def test_nothing_but_the_page_and_its_parts_is_served(url, profile):
    parts = ["../../app.ecoprof", "%2e%2e%2fapp.ecoprof", "", "names", "names-1", "names--1"]
    parts += ["names-0-0", "tree-0-2", f"names-{2**64}", "heap_graph-0-0", "comparison-0-0"]
    for target in ["/app.ecoprof", str(profile), *(f"/debug/data/{part}" for part in parts)]:
        assert fetch(url, target)[0] == 404, target
    assert fetch(url, "/debug", "POST")[0] == 405


def test_another_host_needs_its_token(profile):
    with served(profile, "--host", "127.0.0.2") as one, served(profile, "--host=127.0.0.2") as two:
        token = re.fullmatch(r"http://127\.0\.0\.2:\d+/debug\?token=([0-9a-f]{32})", one)[1]
        assert token not in two
        for target in ("/", "/debug", "/debug/data/index"):
            assert fetch(one, f"{target}?token={token}")[0] in (200, 302)
            for query in ("", "?token", "?token=", f"?token={token[:-1]}", f"?token={token}0"):
                status, body = fetch(one, target + query)
                assert status == 403 and b"token" in body and token.encode() not in body
        assert fetch(two, f"/debug?token={token}")[0] == 403
        assert fetch(one, f"/debug?token={token}", Host="other.invalid")[0] == 403


def as_another_user(url, *options):
    """The status and the address that it is sent on to."""
    other = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    curl = ["curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code} %{redirect_url}"]
    return output_of([*other, *curl, *options, url], "/").strip()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can connect as another user")
@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_another_user_needs_the_token(profile, host):
    with start([ZPROF, "ui", "--port", 0, "--host", host, profile]) as server:
        url = server.stdout.readline().strip()
        server.stderr.readline()
        token = re.search(r"other users .*\?token=(\w+)", server.stderr.readline())[1]
        root = url.removesuffix("debug")
        for target in (root, url, f"{url}/data/index", f"{url}/pprof/heap", f"{url}?token=0"):
            assert as_another_user(target) == "403"
        assert as_another_user(url, "-H", f"Authorization: Bearer {token[::-1]}x") == "403"
        assert as_another_user(url, "-H", f"Authorization: Bearer {token}") == "200"
        assert as_another_user(f"{root}?token={token}") == f"302 {url}?token={token}"
        assert fetch(url, "/debug/data/index")[0] == 200


def test_the_token_can_come_from_a_file(folder, profile):
    token = "c2l4dGVlbiBieXRlcyE+/w=="
    (folder / "token").write_text(token + "\n")
    with served(profile, "--host", "127.0.0.2", "--token-file", folder / "token") as address:
        assert token not in address and fetch(address, "/debug")[0] == 403
        assert fetch(address, f"/debug?token={token}")[0] == 200
        for scheme, status in (("Bearer", 200), ("bearer", 200), ("Basic", 403)):
            headers = {"Authorization": f"{scheme} {token}", "Host": "service.invalid:80"}
            assert fetch(address, "/debug/data/index", **headers)[0] == status
        assert fetch(address, "/debug", Authorization="Bearer ")[0] == 403


@pytest.mark.parametrize("text", [None, "", "short\n", "x" * 20 + "\nmore", "x" * 9999, "é" * 20])
def test_a_token_file_that_will_not_do(folder, profile, text):
    if text is not None:
        (folder / "token").write_text(text)
    done = zprof("ui", profile, "--port", 0, "--token-file", "token", cwd=folder)
    assert (done.returncode, done.stdout) == (1, "")
    assert ("cannot read the token" if text is None else "must hold one token") in done.stderr


@pytest.mark.parametrize("sent", [b"", b"GET /debug HTTP/1.1\r\nHost: local"])
def test_unfinished_requests_keep_nobody_out(url, sent):
    with contextlib.ExitStack() as connections:
        for _ in range(300):
            connection = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            connections.enter_context(connection).sendall(sent)
        assert fetch(url, "/debug/data/index")[0] == 200
    assert fetch(url, "/debug/data/index")[0] == 200


def test_a_port_in_use_is_a_clear_error(profile):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = zprof("ui", profile, "--port", port)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(f"zprof: port {port} is in use .* --port .*\n", done.stderr)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["missing.ecoprof"], "missing.ecoprof"),
        (["app.ecoprof", "--snapshots", "1,2"], "--heap"),
        (["--snapshots", "app.ecoprof,app.ecoprof"], "--heap"),
    ],
)
def test_what_cannot_be_shown_is_refused_at_once(profile, arguments, cause):
    done = zprof("ui", "--port", 0, *arguments, cwd=profile.parent)
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_a_file_that_goes_bad_leaves_the_last_profile_and_a_notice(folder, profile):
    copy = folder / "app.ecoprof"
    copy.write_bytes(profile.read_bytes())
    with served(copy) as address:
        first = [fetch(address, f"/debug/data/{part}") for part in ("index", "names-0")]
        for spoil, words in (
            (lambda: copy.write_text("no"), b"cannot be read"),
            (copy.unlink, b"gone"),
        ):
            spoil()
            assert words in fetch(address, "/debug/data/index")[1]
            assert fetch(address, "/debug/data/names-0") == first[1]
        copy.write_bytes(profile.read_bytes())
        assert fetch(address, "/debug/data/index") == first[0]


def test_html_holds_no_text_of_the_profile_and_no_address(profile):
    page = zprof("view", "--html", profile).stdout
    assert 'id="part-names-0"' in page and "onerror" not in page
    assert re.findall(r"https?://[^'\"]*", page) == ["http://www.w3.org/2000/svg"]


def test_a_saved_page_and_a_served_one_have_the_same_data(folder):
    shop = build(folder, ROOT / "tests/web/shop.c", options=["--profile-calls"])
    files = ["first.ecoprof", "second.ecoprof"]
    for name in files:
        settings = {"ZPROF_OUTPUT": name, "ZPROF_TRACE": "all", "ZPROF_TIMESTAMPS": 1}
        shop.run(env=settings).check_returncode()
    page = zprof("diff", *files, "--html", cwd=folder).stdout
    parts = dict(re.findall(r'id="part-([^"]+)">([^<]*)<', page))
    assert {"timeline-1", "heap_graph-1-1", "heap_growth-0-1-1-0", "changes-0-1-0-0"} < set(parts)
    del parts["index"]
    with served(*files, cwd=folder) as address:
        for name, text in parts.items():
            saved = zlib.decompress(base64.b64decode(text))
            assert fetch(address, f"/debug/data/{name}") == (200, saved), name

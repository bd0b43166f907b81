"""A stripped program's profile gets its names later, from a folder or from a real debuginfod."""

import shutil
import socket

import pytest
from harness import ZPROF, Profile, build, output_of, zprof

SOURCE = """INLINE void inner(void) {
    CHURN(100, 8);
}
FRAME static void parses(void) { inner(); }
FRAME static void forgets(void) { KEEP(malloc(77)); }
int main(void) { parses(), forgets(); }"""


def profile_stripped(folder, route="preload", flags=(), options=(), env=None):
    """Leaves the debug file in symbols/ and the source in moved/, and no binary."""
    app = build(folder, SOURCE, route, flags=["-Wl,--build-id", *flags], options=options)
    for name in ("symbols/deep", "moved"):
        (folder / name).mkdir(parents=True)
    output_of(["objcopy", "--only-keep-debug", "app", "symbols/deep/any-name"], folder)
    output_of(["strip", "app"], folder)
    assert app.run(env={"ZPROF_HEAP": 1, **(env or {})}).returncode == 0
    (folder / "app").unlink()
    assert Profile(folder / "app.ecoprof").warns("app is stripped")


def check_named(path):
    profile = Profile(path)
    assert (["main", "parses", "inner"], 100) in profile.stacks("allocs")
    assert profile.own("leaked-bytes", "main", "forgets") == 77
    assert hot_line(profile)["code"].startswith("CHURN(100, 8)")
    assert not profile.warns("stripped") and not profile.warns("source")


def hot_line(profile):
    return next(line for line in profile.report()["your_lines"] if line["allocs"] == 100)


@pytest.mark.parametrize("route, options", [("preload", []), ("cc", ["--profile-calls"])])
def test_from_a_folder(folder, route, options):
    profile_stripped(folder, route, options=options)
    shutil.move(folder / "app.c", folder / "moved")
    command = ["symbolize", "app.ecoprof", "--symbols", "symbols", f"--source-map={folder}=moved"]
    for _ in range(2):
        done = zprof(*command, cwd=folder)
        assert done.returncode == 0, done.stderr
        check_named(folder / "app.ecoprof")
    names = [row["name"] for row in Profile(folder / "app.ecoprof").report()["functions"]]
    assert names.count("inner") == 1


def test_another_builds_file_is_refused_and_nothing_is_lost(folder):
    profile_stripped(folder)
    build(folder, SOURCE.replace("parses", "impostor"), "preload", flags=["-Wl,--build-id"])
    before = (folder / "app.ecoprof").read_bytes()
    shutil.rmtree(folder / "symbols")
    for place, complaint in ((".", "no debug information for app"), ("none", "cannot read none")):
        done = zprof("symbolize", "app.ecoprof", "--symbols", place, cwd=folder)
        assert done.returncode == 1 and complaint in done.stderr
        assert (folder / "app.ecoprof").read_bytes() == before


def test_from_debuginfod(folder):
    profile_stripped(folder)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    # This debuginfod cannot be told to listen on loopback alone, so it gets a network of its own.
    script = f"""ip link set lo up
        debuginfod -d :memory: -p {port} -F symbols 2>log &
        trap "kill $!" EXIT
        until curl -sf -o /dev/null {url}/buildid/$1/debuginfo; do kill -0 $!; sleep 0.1; done
        "$0" symbolize app.ecoprof -o named.ecoprof"""
    notes = output_of(["readelf", "-n", "symbols/deep/any-name"], folder)
    build_id = notes.split("Build ID: ")[1].split()[0]
    env = {"DEBUGINFOD_CACHE_PATH": folder / "cache", "no_proxy": "*"}
    script = script.replace('"$0"', f'DEBUGINFOD_URLS={url} "$0"')
    output_of(["unshare", "-rn", "sh", "-ec", script, ZPROF, build_id], folder, env)
    check_named(folder / "named.ecoprof")
    assert Profile(folder / "app.ecoprof").warns("app is stripped")


@pytest.mark.parametrize("route", ["plugin", "preload"])
def test_an_exit_asks_no_server(folder, route):
    with socket.create_server(("127.0.0.1", 0)) as server:
        env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
            "DEBUGINFOD_CACHE_PATH": folder / "cache",
            "no_proxy": "*",
        }
        profile_stripped(folder, route, env=env)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    done = zprof("symbolize", "app.ecoprof", cwd=folder, env=env)
    assert done.returncode == 1 and "no debug information for app" in done.stderr

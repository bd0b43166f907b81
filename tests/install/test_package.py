"""The .deb does the main job for an ordinary user, with the checkout and the build folder gone."""

import os
import re
import shutil

import pytest
from harness import BUILD, ROOT, Profile, output_of, run

UNSHARE = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output_of(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], folder)
    (made,) = folder.glob("zprof_*_*64.deb")
    return made


def test_it_declares_what_it_needs(package):
    needs = output_of(["dpkg-deb", "--field", package, "Depends"], ROOT)
    for name in ("clang-14", "libdwarf1", "libprotobuf-c1", "libmicrohttpd12", "libc6"):
        assert name in needs


def test_the_main_job(package, folder):
    shutil.copy(ROOT / "tests/install/project/app.c", folder)
    job = f"""test ! -e {BUILD}/bin/zprof && test "$(id -u)" != 0 &&
        clang -O2 -g -fpass-plugin=zprof.so app.c -o app && ./app &&
        zprof view --text app.ecoprof && man -w zprof"""
    script = ROOT / "tests/install/with_package.sh"
    command = [*UNSHARE, "sh", script, package, BUILD, ROOT, "--", "sh", "-c", job]
    done = run(command, folder, {"PATH": "/usr/bin:/bin"})
    assert done.returncode == 0, done.stderr
    assert "[profile] app.ecoprof" in done.stderr and "kept = malloc(100)" in done.stdout
    assert Profile(folder / "app.ecoprof").total("live-bytes", "main", "forgets") == 700


def test_ldconfig_finds_the_plugin_by_its_bare_name(prefix, folder):
    """So it does in /usr/local/lib, where the loader looks only through ldconfig's list."""
    cache = ["-C", folder / "cache"]
    output_of(["/sbin/ldconfig", "-X", *cache, "-f", "/dev/null", prefix / "lib"], folder)
    listed = output_of(["/sbin/ldconfig", "-p", *cache], folder)
    assert re.search(
        rf"\tzprof.so \(libc6,.*64\) => {re.escape(str(prefix))}/lib/zprof.so\n", listed
    )

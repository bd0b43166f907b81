"""A folder that is full or read-only never harms the program, and zprof says what it lost."""

import os

import pytest
from harness import AS_NOBODY, Profile, build

SOURCE = r"""
FRAME void grows(int levels) {
    CHURN(1, 8);
    if (levels > 1) grows(levels - 1), grows(levels - 1);
}
FRAME void fills_disk(void) {
    static char page[4096];
    int fd = open("disk/filler", O_WRONLY | O_CREAT, 0600);
    while (write(fd, page, sizeof page) > 0) continue;
    REQUIRE(errno == ENOSPC);
}
int main(int argc, char **argv) {
    if (argc > 1) fills_disk();
    grows(14);
    if (argc > 1 && strcmp(argv[1], "for-a-while") == 0) REQUIRE(unlink("disk/filler") == 0);
    puts("done");
}
"""
ALLOCS = 2**14 - 1


def run_on_small_disk(app, preparation, *arguments):
    """Runs it with its output on a private 4 MB disk, then copies that disk to kept/."""
    for name in ("disk", "kept", "spare"):
        (app.folder / name).mkdir()
    script = f"""mount -t tmpfs -o size=4m tmpfs disk && {preparation} && "$@"
                 status=$?; rm -f disk/filler; cp -r disk/. kept; exit $status"""
    private = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    env = {"ZPROF_OUTPUT": "disk/app.ecoprof", "TMPDIR": app.folder / "spare"}
    done = app.run(*arguments, via=[*private, "sh", "-c", script, "sh"], env=env)
    assert done.stdout == "done\n", done.stderr
    return done


def check_status(app, done):
    """The program's status stands, though `zprof run` may report its own failure to write."""
    assert done.returncode in ((0, 1) if app.route == "preload" else (0,)), done.stderr


def test_a_disk_that_fills_up_for_a_while_costs_detail_but_not_totals(app):
    assert run_on_small_disk(app, "true", "for-a-while").returncode == 0
    profile = Profile(app.folder / "kept/app.ecoprof")
    assert profile.total("allocs") >= ALLOCS
    assert profile.warns("[truncated]")


def test_a_disk_that_stays_full_keeps_the_earlier_profile(app):
    done = run_on_small_disk(app, "echo earlier >disk/app.ecoprof", "for-good")
    check_status(app, done)
    assert "No space left" in done.stderr
    assert (app.folder / "kept/app.ecoprof").read_text() == "earlier\n"
    assert len(list(app.folder.glob("kept/*.rec"))) == 1


def test_a_disk_that_is_full_from_the_start(app):
    done = run_on_small_disk(app, "! cat /dev/zero >disk/filler 2>/dev/null")
    check_status(app, done)
    assert "No space left" in done.stderr


@pytest.mark.parametrize("built", ["plugin", "cc"], indirect=True)
def test_a_read_only_folder(app):
    (app.folder / "spare").mkdir()
    (app.folder / "spare").chmod(0o777)
    app.folder.chmod(0o555)
    done = app.run_unchanged(via=AS_NOBODY, env={"TMPDIR": app.folder / "spare"})
    app.folder.chmod(0o777)
    assert "Permission denied" in done.stderr
    [rescued] = (app.folder / "spare").iterdir()
    assert str(rescued) in done.stderr


@pytest.mark.parametrize("built", ["plugin", "cc"], indirect=True)
def test_no_file_may_grow_at_all(app):
    done = app.run_unchanged(via=["prlimit", "--fsize=0"])
    assert "zprof" in done.stderr
    assert sorted(os.listdir(app.folder)) == ["app", "plain"]


def test_an_output_that_names_another_file_leaves_it_alone(folder):
    app = build(folder, "int main(void) { CHURN(10, 8); }")
    (folder / "notes.txt").write_text("not a profile, and the only copy")
    outcome = app.run(env={"ZPROF_OUTPUT": "notes.txt"})
    assert outcome.returncode == 0 and "zprof finish" in outcome.stderr
    assert (folder / "notes.txt").read_text() == "not a profile, and the only copy"

    (folder / "empty").touch()
    app.run(env={"ZPROF_OUTPUT": "empty"})
    assert Profile(folder / "empty").total("allocs", "main") == 10


def test_a_mistyped_mode_is_named(folder):
    app = build(folder, "int main(void) { CHURN(10, 8); }")
    assert "ZPROF=of is not on, off, light or paused" in app.run(env={"ZPROF": "of"}).stderr

"""No output destroys a file of another sort, and odd surroundings lose no run."""

import pytest
from harness import LOADER, ZPROF, Profile, build, output_of, run, start, zprof

SOURCE = "FRAME void fills(void) { CHURN(100, 8); } int main(void) { fills(); }"
IN_NAMESPACE = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
VIEWS = """--text --json --timeline --timeline,--json --heapsnapshot --flamegraph,allocs --pprof
    --speedscope --callgrind --chrome-trace --html --folded,allocs""".split()


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, SOURCE)


@pytest.mark.parametrize(
    "command",
    [
        "run --json -o {} ./app",
        "run -o {} ./app",
        "view app.ecoprof -o {}",
        "view app.ecoprof --folded allocs -o {}",
        "diff app.ecoprof app.ecoprof -o {}",
        "merge app.ecoprof -o {}",
    ],
)
def test_other_files_are_spared(app, folder, command):
    app.profile()
    (folder / "main.c").write_text("#define LIMIT 1\n")
    (folder / "package.json").write_text('{\n  "version": 1\n}\n')
    (folder / "link").symlink_to("main.c")
    (folder / "hard").hardlink_to(folder / "main.c")
    for name in ("main.c", "package.json", "link", "hard", "app"):
        before = (folder / name).read_bytes()
        done = zprof(*command.format(name).split(), cwd=folder)
        assert done.returncode == 1 and "left as it is" in done.stderr
        assert (folder / name).read_bytes() == before


def test_a_link_named_like_a_profile_is_judged_by_its_target(app, folder):
    (folder / "main.c").write_text("int a;\n")
    (folder / "link.ecoprof").symlink_to("main.c")
    assert "Nothing is lost" in app.run(env={"ZPROF_OUTPUT": "link.ecoprof"}).stderr
    assert (folder / "main.c").read_text() == "int a;\n"


def test_profiles_and_inputs_are_spared(app, folder):
    before = app.profile().path.read_bytes()
    (folder / "other.ecoprof").write_bytes(before)
    assert zprof("view", "app.ecoprof", "--json", "-o", "other.ecoprof", cwd=folder).returncode == 1
    assert zprof("run", "-o", "other.ecoprof", "./app", "other.ecoprof", cwd=folder).returncode == 1
    assert (folder / "other.ecoprof").read_bytes() == before


def test_any_report_replaces_any_other(app, folder):
    output_of([ZPROF, "run", "--heap", "--trace", "all", "./app"], folder)
    commands = [["view", "app.ecoprof", *view.split(",")] for view in VIEWS]
    commands += [["diff", "app.ecoprof", "app.ecoprof", *form] for form in ([], ["--json"])]
    for command in [*commands, commands[0]]:
        output_of([ZPROF, *command, "-o", "out"], folder)
        expected = output_of([ZPROF, *command], folder, text=False)
        assert (folder / "out").read_bytes() == expected


def test_a_folders_name_is_no_pattern(built, folder):
    (folder / "build%pgo").mkdir()
    app = built.copy_to(folder / "build%pgo")
    output_of([ZPROF, "run", "./app"], app.folder)
    app.run(env={"ZPROF_OUTPUT": app.folder / "direct.ecoprof"})
    assert {path.name for path in app.folder.glob("*.ecoprof")} == {"app.ecoprof", "direct.ecoprof"}


@pytest.mark.parametrize("launcher", [[], [ZPROF, "run"]])
def test_two_pid_namespaces_share_a_folder(folder, launcher):
    build(folder, 'int main(void) { puts("ready"), fflush(stdout), getchar(); }')
    command = [*IN_NAMESPACE, *launcher, "./app"]
    with start(command, folder) as first, start(command, folder) as second:
        assert first.stdout.readline() == second.stdout.readline() == "ready\n"
        first.stdin.close(), second.stdin.close()
        assert first.wait() == second.wait() == 0
    assert [Profile(path).report()["complete"] for path in folder.glob("*.ecoprof")] == [True] * 2


@pytest.mark.parametrize("output, count", [("app.%p.ecoprof", 3), ("app.ecoprof", 1)])
def test_runs_in_turn_with_one_pid(app, folder, output, count):
    for _ in range(3):
        output_of([*IN_NAMESPACE, "./app"], folder, env={"ZPROF_OUTPUT": output})
    assert len(list(folder.glob("*.ecoprof"))) == count


def test_a_killed_idle_run_claims_no_length(folder):
    build(folder, "int main(void) { usleep(100000), raise(SIGKILL); }")
    run(["./app"], folder)
    profile = Profile(folder / "app.ecoprof")
    assert profile.warns("elapsed time counts only")
    assert any(text in profile.view() for text in ("elapsed time unknown", ": at least "))


def test_work_in_a_child_leads_to_children(folder):
    script = "sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done'; true"
    output_of([ZPROF, "run", "sh", "-c", script], folder)
    profile = Profile(folder / "sh.ecoprof")
    assert profile.warns("--children") and not profile.warns("--hz")


@pytest.mark.parametrize("route", ["preload", "plugin"])
def test_a_program_started_through_the_loader(folder, route):
    build(folder, SOURCE, route)
    loader = [LOADER, "--library-path", folder]
    output_of([ZPROF, "run", *loader, "./app"], folder)
    assert Profile(folder / "app.ecoprof").total("allocs", "main", "fills") == 100

"""Programs that the profiled one starts: followed on request, and never over its own profile."""

from harness import Profile, build, zprof

WORKER = "FRAME void work(void) { CHURN(100, 8); } int main(void) { work(); }"

STARTS_ITSELF = r"""
FRAME void in_parent(void) { CHURN(100, 8); }
FRAME void in_child(void) { CHURN(200, 8); }
int main(int argc, char **argv) {
    if (argc > 1) return in_child(), kill(getppid(), SIGUSR1), getchar() != EOF;
    in_parent();
    sigset_t started;
    sigemptyset(&started), sigaddset(&started, SIGUSR1), sigprocmask(SIG_BLOCK, &started, NULL);
    /* Its input ends when this process does, so the child finishes last. */
    REQUIRE(popen("exec ./app child", "w"));
    REQUIRE(sigwaitinfo(&started, NULL) == SIGUSR1);
}
"""


def allocs_of_children(folder):
    children = Profile(folder / "sh.ecoprof").children("app")
    return [child.total("allocs", "main", "work") for child in children]


def test_children_are_followed_on_request(folder):
    build(folder, WORKER, "preload")
    script = "./app; env -u HOME sh -c './app; true'; exit 3"
    assert zprof("run", "--children", "sh", "-c", script, cwd=folder).returncode == 3
    assert allocs_of_children(folder) == [100, 100]
    assert not list(folder.glob("*.rec"))


def test_children_are_left_alone_otherwise(folder):
    build(folder, WORKER, "preload")
    assert zprof("run", "sh", "-c", "./app; exit 3", cwd=folder).returncode == 3
    assert [path.name for path in folder.glob("*.ecoprof")] == ["sh.ecoprof"]


def test_a_descendant_does_not_overwrite_its_ancestor(folder):
    app = build(folder, STARTS_ITSELF)
    assert app.run().returncode == 0
    parent = Profile(folder / "app.ecoprof")
    assert parent.total("allocs", "in_parent") == 100
    assert [child.total("allocs", "in_child") for child in parent.children()] == [200]

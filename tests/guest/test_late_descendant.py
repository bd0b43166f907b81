"""A descendant that starts after its ancestor has ended must not overwrite its profile."""

from harness import Profile, build

SOURCE = r"""
FRAME void in_parent(void) { CHURN(100, 8); }
int main(int argc, char **argv) {
    if (argc > 1) return 0;
    in_parent();
    /* The shell's input ends when this process does. */
    REQUIRE(popen("cat; exec ./app child", "w"));
}
"""


def test_a_late_descendant(folder):
    assert build(folder, SOURCE).run().returncode == 0
    assert Profile(folder / "app.ecoprof").total("allocs", "in_parent") == 100

"""A program that runs with more privileges than its caller records nothing and writes nothing."""

import os

import pytest
from harness import AS_NOBODY, build, public_prefix, run

SOURCE = r"""
#include <sys/auxv.h>
int main(void) {
    CHURN(100, 8);
    printf("secure: %lu\n", getauxval(AT_SECURE));
}
"""


def make_privileged(binary):
    """Returns the command prefix under which the kernel treats the binary as privileged."""
    if os.geteuid() == 0:
        os.chown(binary, 65533, -1)
        binary.chmod(0o4755)
        return AS_NOBODY
    # An ordinary user has one id to give, but can grant a file a capability in a user namespace.
    # That is a gain only to a caller who is not root, so the program runs in a second namespace.
    script = '/sbin/setcap cap_chown+ep app && exec unshare --map-user=1000 "$@"'
    return ["unshare", "--map-root-user", "sh", "-c", script, "sh"]


@pytest.mark.parametrize("route, flags", [("plugin", []), ("cc", []), ("cc", ["-static"])])
def test_it_ignores_the_variables(folder, route, flags):
    build(folder, SOURCE, route, flags=flags, prefix=public_prefix())
    via = make_privileged(folder / "app")
    env = {"ZPROF_OUTPUT": "chosen", "_ZPROF_OUTPUT": "chosen", "TMPDIR": folder}
    done = run([*via, "./app"], folder, env)
    assert (done.returncode, done.stdout) == (0, "secure: 1\n"), done.stderr
    assert sorted(os.listdir(folder)) == ["app", "app.c"]

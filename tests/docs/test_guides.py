"""Runs each guide's commands in a shell, and finds the lines that it shows in what they print."""

import os
import re
import shutil

import pytest
from harness import BUILD, ROOT, run

SECTIONS = re.split(r"^## ", (ROOT / "docs/guides/tasks.md").read_text(), flags=re.MULTILINE)[1:]
GUIDES = {section.partition("\n")[0]: section for section in SECTIONS}
GUIDES["Advice"] = (ROOT / "docs/guides/advice.md").read_text()


def pattern_of(shown):
    """Shares of time differ from run to run, and the widths of columns with them."""
    words = [r"[\d.]+%" if word.endswith("%") else re.escape(word) for word in shown.split()]
    return r"\s+".join(words)


@pytest.mark.parametrize("title", GUIDES)
def test_guide(folder, title):
    blocks = re.findall(r"^```console\n(.*?)^```", GUIDES[title], re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).splitlines()
    commands = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    assert commands
    if "perf record" in GUIDES[title] and "CI" not in os.environ:
        if run(["perf", "stat", "true"], folder).returncode:
            pytest.skip("this user may not use perf events")

    shutil.copytree(ROOT / "docs/examples", folder, dirs_exist_ok=True)
    env = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "no_proxy": "*"}
    script = "\n".join(["exec 2>&1", "trap 'jobs -p | xargs -r kill || true' EXIT", *commands])
    done = run(["bash", "-e", "-c", script], folder, env)
    assert done.returncode == 0, done.stdout
    for shown in lines:
        assert shown.startswith("$ ") or re.search(pattern_of(shown), done.stdout), done.stdout

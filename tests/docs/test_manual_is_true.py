"""What the manual quotes from the product is still there: links, command lines and messages."""

import re
import shlex

import pytest
from harness import ROOT, zprof

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ROOMS = ("format", "pass", "runtime", "viewer")
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text())


def headings_of(page, level="#+"):
    return re.findall(rf"^{level} (.+)", prose_of(page), re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            words = (re.sub(r"[^\w -]", "", heading.lower()) for heading in headings_of(target))
            assert anchor in [text.replace(" ", "-") for text in words], f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    links = [f"({page.relative_to(ROOT)})" for page in PAGES[1:]]
    assert [link for link in links if link not in PAGES[0].read_text()] == []


def test_pages_that_the_sources_name_exist():
    files = (path for room in (*ROOMS, "cmake") for path in (ROOT / room).rglob("*"))
    texts = (path.read_text(errors="replace") for path in files if path.is_file())
    named = {page for text in texts for page in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert "docs/format.md" in named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_every_command_line_is_accepted():
    """With --help, zprof checks the options and then does nothing with them."""
    blocks = [block for page in PAGES for block in CODE_BLOCK.findall(page.read_text())]
    text = "".join(body for language, body in blocks if language in ("sh", "console"))
    lines = re.findall(r"^(?:\$ )?zprof (?!cc|c\+\+)(.+?)(?: [|&>#].*)?$", text, re.MULTILINE)
    assert len(lines) > 40
    for line in lines:
        command, *words = shlex.split(re.sub(r'"?\$(\(.*\)|\w+|!)"?|\bPID\b', "1", line))
        done = zprof(command, "--help", *words)
        assert done.returncode == 0, f"zprof {line}: {done.stderr}"


def test_troubleshooting_is_headed_by_real_messages():
    sources = "".join(path.read_text() for room in ROOMS for path in (ROOT / room).rglob("*.[ch]"))
    joined = re.sub(r'"[\s\\]*"', "", sources)
    messages = headings_of(ROOT / "docs/reference/troubleshooting.md", "###")
    parts = [part.strip() for message in messages for part in message.split("…")]
    assert len(parts) > 30
    assert [part for part in parts if part not in joined] == []

"""Rewrites the measured parts of the manual, so that no figure is copied by hand."""

import re
from pathlib import Path

from harness import ROOT

from .table import Headline

PERFORMANCE = ROOT / "docs/performance.md"
README = ROOT / "README.md"


def replace_once(page: Path, pattern: str, text: str) -> None:
    changed, count = re.subn(pattern, lambda _: text, page.read_text(), flags=re.M | re.S)
    assert count == 1, f"{page} should have one place that matches {pattern}, and has {count}"
    page.write_text(changed)


def publish_block(page: Path, name: str, text: str) -> None:
    """Replaces what is between <!-- measured: NAME --> and <!-- end -->. Tables lose the padding
    that aligns them on a terminal."""
    opening, closing = f"<!-- measured: {name} -->", "<!-- end -->"
    unpadded = re.sub("-{4,}", "---", re.sub(" {2,}", " ", text))
    replace_once(page, f"^{opening}$.*?^{closing}$", f"{opening}\n{unpadded}\n\n{closing}")


def publish_headline(page: Path, headline: Headline) -> None:
    row = f"| {headline.work} | {headline.zprof} | {headline.peer} |".replace("  ", " ")
    replace_once(page, rf"^\| {re.escape(headline.work)} \|[^\n]*", row)

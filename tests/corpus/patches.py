"""Applies zprof's patch to real programs, and compares what it saves with what was predicted."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from bench.duet import cpu_cost
from bench.figure import FEWEST_ROUNDS
from bench.table import Column, with_spread
from harness import Profile, output_of, run

from .origins import ZPROF_CC
from .row import Row

TOLERANCE = 0.1
BUILD_LIMIT_S = 1800
COLUMNS = (
    Column("program", 13),
    Column("advice", is_figure=True),
    Column("patched", is_figure=True),
    Column("allocations", is_figure=True),
    Column("predicted", 10, is_figure=True),
    Column("saved", 10, is_figure=True),
    Column("output"),
    Column("own tests"),
    Column("CPU predicted", is_figure=True),
    Column("CPU, of before", 20, is_figure=True),
)


@dataclass(frozen=True)
class Project:
    """The scripts run in a copy of the sources, with $CC and $CXX. The program runs anywhere."""

    name: str
    fetch: Callable[[Path], object]  # fills the folder
    build: str
    executable: str
    arguments: Callable[[], list[object]]
    test: str = ""
    timing_line: str = ""  # the start of a line of its output that varies


@dataclass
class PatchTrial(Row):
    project: Project
    folder: Path

    def shell(self, script: str) -> tuple[bool, str]:
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        tools = {"CC": ZPROF_CC[0], "CXX": ZPROF_CC[1], "MAKEFLAGS": jobs, "ZPROF": "off"}
        done = run(["sh", "-ec", script], self.folder, tools, limit_s=BUILD_LIMIT_S)
        return done.returncode == 0, f"{done.stdout[-2000:]}{done.stderr[-2000:]}"

    def command(self, stage: str, *settings: str) -> list[object]:
        executable = self.folder / stage / Path(self.project.executable).name
        return ["env", *settings, executable, *self.project.arguments()]

    def profile(self, stage: str) -> tuple[Profile, list[str]]:
        """Builds the program, keeps it, and returns its profile and its output."""
        is_built, log = self.shell(self.project.build)
        assert is_built, f"building {stage} the patch:\n{log}"
        (self.folder / stage).mkdir()
        shutil.copy2(self.folder / self.project.executable, self.folder / stage)
        path = self.folder / f"{stage}.ecoprof"
        lines = output_of(self.command(stage, f"ZPROF_OUTPUT={path}"), self.folder).splitlines()
        varying = self.project.timing_line
        return Profile(path), [line for line in lines if not (varying and line.startswith(varying))]

    def apply_patch(self, before: Profile) -> Any:
        report = before.report("--patch")
        (self.folder / "advice.txt").write_text(before.view("--advice"))
        assert report["patch"], "nothing was patched"
        (self.folder / "advice.patch").write_text(report["patch"])
        ceiling = {"GIT_CEILING_DIRECTORIES": self.folder.parent}
        output_of(["git", "apply", "advice.patch"], self.folder, ceiling)
        return report

    def compare(self, report: Any, after: Profile) -> None:
        patched = [piece["saves"] for piece in report["advice"] if piece["patched"]]
        allocs = report["allocations"]["allocs"]
        predicted = sum(saves["allocs"] for saves in patched)
        saved = allocs - after.total("allocs")
        before = Profile(self.folder / "before.ecoprof")
        own_cpu_us = before.total("cpu") - before.total("cpu", "[zprof]")
        self.cells |= {
            "advice": str(len(report["advice"])),
            "patched": str(len(patched)),
            "allocations": f"{allocs:,}",
            "predicted": f"{predicted:,}",
            "CPU predicted": f"{1 - sum(saves['cpu_us'] for saves in patched) / own_cpu_us:.2f}x",
        }
        is_close = abs(saved - predicted) <= TOLERANCE * predicted
        self.judge("saved", f"{saved:,}", is_close, f"it saves {saved:,}, not {predicted:,}")

    def carry_out(self, with_cost: bool) -> None:
        self.project.fetch(self.folder)
        before, old_output = self.profile("before")
        report = self.apply_patch(before)
        after, new_output = self.profile("after")
        self.compare(report, after)
        is_same = new_output == old_output != []
        self.judge("output", "same" if is_same else "changed", is_same, "its output changed")
        passes, log = self.shell(self.project.test)
        verdict = "none" if not self.project.test else "pass" if passes else "fail"
        self.judge("own tests", verdict, passes, f"its tests fail:\n{log}")
        if with_cost:
            old, new = (self.command(stage, "ZPROF=off") for stage in ("before", "after"))
            self.cells["CPU, of before"] = with_spread(cpu_cost(old, new, FEWEST_ROUNDS).ratio)


def try_patch(project: Project, output: Path, with_cost: bool) -> PatchTrial:
    """Leaves advice.txt, advice.patch and both profiles in output/patched/NAME."""
    trial = PatchTrial(project, output / "patched" / project.name, cells={"program": project.name})
    shutil.rmtree(trial.folder, ignore_errors=True)
    trial.folder.mkdir(parents=True)
    try:
        trial.carry_out(with_cost)
    except (AssertionError, OSError) as failure:
        trial.judge("saved", "failed", False, str(failure))
    return trial

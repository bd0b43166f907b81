"""A program that starts in a deleted folder has no place for ./app.ecoprof."""

from pathlib import Path

from harness import Profile, build, run, zprof


def test_its_recording_is_not_taken_for_that_of_another_folder(folder):
    build(folder, "int main(void) { CHURN(7, 8); raise(SIGKILL); }")
    name = f"{folder.name}.ecoprof"
    script = "mkdir gone && cd gone && rmdir ../gone && exec $0"
    run(["sh", "-c", script, folder / "app"], folder, {"ZPROF_OUTPUT": name})
    assert "does not exist" in zprof("view", name, cwd=folder).stderr
    assert Profile(Path("/tmp", name)).total("allocs", "main") == 7
    Path("/tmp", name).unlink()
